"""/privacy, with a member's consent to training where the platform's terms allow it, and /forget."""

from adapters.base import Event, Reply
from adapters.registry import PLATFORMS
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import paragraphs
from bot.people import Role, person_in, person_named, split_key, split_person
from bot.store import consents, messages
from bot.teaching import forgetting


@command("privacy", Role.MEMBER, anywhere=True)
def privacy(ctx: CommandContext) -> Reply:
    settings, words = ctx.app.settings, ctx.words
    kept = words("privacy.kept", days=f"{settings.keep_days:g}")
    listed = settings.platforms.get(ctx.event.platform)
    use = "privacy.matched" if listed and listed.match_labels == "exact" else "privacy.looked_up"
    kept = paragraphs(kept, words("privacy.replied"), words(use))
    if listed and listed.train_on_messages:
        return Reply(paragraphs(kept, words("privacy.trains"), words("privacy.forget")))
    if not _can_consent(ctx):
        return Reply(paragraphs(kept, words("privacy.never_trains"), words("privacy.forget")))
    with ctx.app.db.read() as connection:
        agreed = consents.given(connection, ctx.person, ctx.event.chat.id)
    choices = [button(words("privacy.agree"), "agree"), button(words("privacy.withdraw"), "withdraw")]
    consent = words("privacy.consent"), words("privacy.agreed" if agreed else "privacy.not_agreed")
    return Reply(paragraphs(kept, *consent, words("privacy.forget")), [choices[::-1] if agreed else choices])


@press("agree", Role.MEMBER, anywhere=True)
def agree(ctx: CommandContext) -> Reply:
    if not _can_consent(ctx):
        raise Refusal("button.stale")
    with ctx.app.db.write() as connection:
        consents.give(connection, ctx.person, ctx.event.chat.id)
    return _acknowledged(ctx, "privacy.thanks")


@press("withdraw", Role.MEMBER, anywhere=True)
def withdraw(ctx: CommandContext) -> Reply:
    if forgetting.withdraw_consent(ctx.app.kb, ctx.app.settings, ctx.person, ctx.event.chat.id):
        ctx.app.trainer.train_if_due()
    return _acknowledged(ctx, "privacy.withdrawn")


@command("forget", Role.MEMBER, argument="id", anywhere=True)
def forget(ctx: CommandContext) -> Reply:
    """An admin may name someone else, who asked for it in another way."""
    if ctx.event.sender.anonymous:
        raise Refusal("basics.anonymous")
    names_someone = any(char.isdigit() for char in ctx.text) or person_in(ctx.text, ctx.event.platform)
    if ctx.text and ctx.role < Role.ADMIN and names_someone:
        raise Refusal("privacy.only_own")
    person = person_named(ctx.event) if ctx.text and ctx.role == Role.ADMIN else ctx.person
    with ctx.app.db.read() as connection:
        count = messages.count_from(connection, person)
    own = person == ctx.person
    question = ctx.words("privacy.confirm" if own else "privacy.confirm_other", count=count, person=person)
    erase = button(ctx.words("privacy.erase"), "forget" if own else "erase", *split_person(person))
    return Reply(question, [[erase, button(ctx.words("button.cancel"), "keep", *split_person(ctx.person))]])


@press("forget", Role.MEMBER, anywhere=True)
def forget_me(ctx: CommandContext, platform: str, user: str) -> Reply:
    _require_caller(ctx, platform, user)
    return erase(ctx, platform, user)


@press("erase", Role.ADMIN, anywhere=True)
def erase(ctx: CommandContext, platform: str, user: str) -> Reply:
    person, handovers = f"{platform}:{user}", ctx.app.handovers
    relayed = handovers.copies_for_moderators(person)
    erasure = forgetting.forget(ctx.app.kb, ctx.app.settings, person, ctx.event)
    if relayed:
        ctx.app.tasks.start(lambda: handovers.withdraw(relayed))
    if erasure.retrain:
        ctx.app.trainer.train_if_due()
    left = {
        "privacy.unlearning": erasure.retrain,
        "privacy.cleared_soon": erasure.cleared == "soon",
        "privacy.cleared_today": erasure.cleared == "today",
        "privacy.unreached_copy": bool(erasure.unreached),
    }
    told = ["privacy.erased_so_far" if any(left.values()) else "privacy.erased", *filter(left.get, left)]
    told += [
        *["privacy.withdrawing"] * bool(relayed),
        "privacy.unreached",
        *["privacy.unreached_server"] * ctx.app.db.shared,
    ]
    files = ", ".join(str(file.relative_to(ctx.app.settings.data_dir)) for file in erasure.unreached)
    return Reply(paragraphs(*(ctx.words(key, count=erasure.messages, files=files) for key in told)), mode="replace")


@press("keep", Role.MEMBER, anywhere=True)
def keep(ctx: CommandContext, platform: str, user: str) -> Reply:
    _require_caller(ctx, platform, user)
    return Reply(ctx.words("privacy.not_erased"), mode="replace")


def is_erasure(event: Event) -> bool:
    """Whether it is /forget, or one of its buttons."""
    return split_key(event.name)[0] in {"command": ("forget",), "press": ("forget", "erase", "keep")}.get(
        event.kind, ()
    )


def _can_consent(ctx: CommandContext) -> bool:
    platform = PLATFORMS.get(ctx.event.platform)
    return platform is not None and platform.consent_allows_training and not ctx.event.sender.anonymous


def _require_caller(ctx: CommandContext, platform: str, user: str) -> None:
    if f"{platform}:{user}" != ctx.person or ctx.event.sender.anonymous:
        raise Refusal("button.not_yours")


def _acknowledged(ctx: CommandContext, phrase: str) -> Reply:
    """In a group the buttons stay, as each member who presses them speaks for themselves."""
    return Reply(ctx.words(phrase), mode="replace" if ctx.event.chat.private else "toast")
