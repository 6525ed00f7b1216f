"""/privacy, with a Telegram member's consent to training, and /forget."""

from adapters.base import Reply
from bot.buttons import button
from bot.commands.call import Call
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.people import Role, person_named
from bot.store import consents, messages
from bot.teaching import forgetting
from bot.teaching.trainer import train_if_due
from bot.words import paragraphs


@command("privacy", Role.MEMBER, anywhere=True)
def privacy(call: Call) -> Reply:
    settings, words = call.app.settings, call.words
    kept = words("privacy.kept", days=f"{settings.keep_days:g}")
    listed = settings.platforms.get(call.event.platform)
    if listed and listed.train_on_messages:
        return Reply(paragraphs(kept, words("privacy.trains"), words("privacy.forget")))
    if not _can_consent(call):
        return Reply(paragraphs(kept, words("privacy.never_trains"), words("privacy.forget")))
    with call.app.db.read() as connection:
        agreed = consents.given(connection, call.person, call.event.chat.id)
    choices = [button(words("privacy.agree"), "agree"), button(words("privacy.withdraw"), "withdraw")]
    consent = words("privacy.consent"), words("privacy.agreed" if agreed else "privacy.not_agreed")
    return Reply(paragraphs(kept, *consent, words("privacy.forget")), [choices[::-1] if agreed else choices])


@press("agree", Role.MEMBER, anywhere=True)
def agree(call: Call) -> Reply:
    if not _can_consent(call):
        raise Refusal("button.stale")
    with call.app.db.write() as connection:
        consents.give(connection, call.person, call.event.chat.id)
    return _acknowledged(call, "privacy.thanks")


@press("withdraw", Role.MEMBER, anywhere=True)
def withdraw(call: Call) -> Reply:
    if forgetting.withdraw_consent(call.app, call.person, call.event.chat.id):
        train_if_due(call.app)
    return _acknowledged(call, "privacy.withdrawn")


@command("forget", Role.MEMBER, argument="id", anywhere=True)
def forget(call: Call) -> Reply:
    """An admin may name someone else, who asked for it in another way."""
    if call.event.sender.anonymous:
        raise Refusal("basics.anonymous")
    if call.text and call.role < Role.ADMIN and any(char.isdigit() for char in call.text):
        raise Refusal("privacy.only_own")
    person = person_named(call.event) if call.text and call.role == Role.ADMIN else call.person
    with call.app.db.read() as connection:
        count = messages.count_from(connection, person)
    own = person == call.person
    question = call.words("privacy.confirm" if own else "privacy.confirm_other", count=count, person=person)
    erase = button(call.words("privacy.erase"), "forget" if own else "erase", person)
    return Reply(question, [[erase, button(call.words("button.cancel"), "keep", call.person)]])


@press("forget", Role.MEMBER, anywhere=True)
def forget_me(call: Call, platform: str, user: str) -> Reply:
    _require_caller(call, platform, user)
    return erase(call, platform, user)


@press("erase", Role.ADMIN, anywhere=True)
def erase(call: Call, platform: str, user: str) -> Reply:
    erasure = forgetting.forget(call.app, f"{platform}:{user}")
    if erasure.retrain:
        train_if_due(call.app)
    told = (
        call.words("privacy.erased", count=erasure.messages),
        call.words("privacy.unlearning") if erasure.retrain else "",
    )
    return Reply(paragraphs(*told), mode="replace")


@press("keep", Role.MEMBER, anywhere=True)
def keep(call: Call, platform: str, user: str) -> Reply:
    _require_caller(call, platform, user)
    return Reply(call.words("privacy.not_erased"), mode="replace")


def _can_consent(call: Call) -> bool:
    """Discord's terms make no exception for consent."""
    return call.event.platform == "telegram" and not call.event.sender.anonymous


def _require_caller(call: Call, platform: str, user: str) -> None:
    if f"{platform}:{user}" != call.person or call.event.sender.anonymous:
        raise Refusal("button.not_yours")


def _acknowledged(call: Call, phrase: str) -> Reply:
    """In a group the buttons stay, as each member who presses them speaks for themselves."""
    return Reply(call.words(phrase), mode="replace" if call.event.chat.private else "toast")
