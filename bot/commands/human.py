"""/human and /release: beginning a hand-over, and ending it."""

from dataclasses import replace

from adapters.base import Reply
from adapters.registry import PLATFORMS
from bot.buttons import PAGE, button, numbered
from bot.commands import relaying
from bot.commands.answers import asker_of, is_own, words_for
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.commands.team_answers import offer_to_save
from bot.errors import Refusal
from bot.i18n import Words, lines, paragraphs
from bot.people import Role, person_named, split_person
from bot.store.records import Handover
from nlp.language import languages


@command("human", Role.MEMBER, argument="message")
def human(ctx: CommandContext) -> list[Reply] | Reply:
    return _hand_over(ctx, ctx.app.catalogue.words(languages(ctx.text, ctx.event.sender.locale) or ctx.languages))


@press("human", Role.MEMBER)
def human_button(ctx: CommandContext, message_id: int) -> list[Reply] | Reply:
    asker, message = asker_of(ctx, message_id)
    return _hand_over(asker, words_for(ctx, message), message.id)


@press("never_mind", Role.MEMBER)
def never_mind(ctx: CommandContext, identifier: str) -> Reply:
    if not (handover := ctx.app.handovers.get(identifier)):
        raise Refusal("button.stale")
    if not is_own(ctx, handover.person):
        raise Refusal("button.not_yours")
    if ended := ctx.app.handovers.end(identifier, "member"):
        ctx.app.handovers.tell_closing(ended, "member")
    return Reply(ctx.app.catalogue.words([handover.language])("human.over", name=handover.name), mode="replace")


@press("end", Role.MODERATOR)
def end(ctx: CommandContext, identifier: str) -> Reply:
    if not (handover := ctx.app.handovers.end(identifier, "moderator")):
        raise Refusal("human.not_waiting")
    return _ended(ctx, [handover], handover.name)


@press("keep_answer", Role.MODERATOR)
def keep_answer(ctx: CommandContext, identifier: str) -> list[Reply]:
    """The next step is private, because that is where the bot waits for the title."""
    offer = replace(offer_to_save(ctx, *ctx.app.handovers.answer_of(identifier)), mode="private")
    in_sight = ctx.event.chat.private or PLATFORMS[ctx.event.platform].ephemeral_replies
    return [offer] if in_sight else [offer, Reply(ctx.words("human.see_private"), mode="toast")]


@command("release", Role.MODERATOR, argument="id")
def release(ctx: CommandContext) -> Reply:
    event, handovers = ctx.event, ctx.app.handovers
    if ctx.text or event.quoted:
        return _release(ctx, person_named(event))
    if event.bot_message and (identifier := handovers.concerned(event.platform, event.bot_message)):
        return end(ctx, identifier)
    if len(waiting := handovers.waiting()) == 1:
        return _release(ctx, next(iter(waiting)))
    if not waiting:
        return _discreet(ctx, Reply(ctx.words("human.none_waiting")))
    text, rows = numbered(list(waiting)[:PAGE], waiting.__getitem__, lambda person: ["release", *split_person(person)])
    return _discreet(ctx, Reply(lines([ctx.words("human.whom"), text]), rows))


@press("release", Role.MODERATOR)
def release_button(ctx: CommandContext, platform: str, user: str) -> Reply:
    return _release(ctx, f"{platform}:{user}")


def _hand_over(ctx: CommandContext, words: Words, question: int | None = None) -> list[Reply] | Reply:
    event = ctx.event
    if handover := ctx.app.handovers.of(event):
        trouble = relaying.to_moderators(ctx, handover) if ctx.text or event.attachments else []
        return trouble or Reply(words("human.waiting"))
    question = ctx.app.answerer.log_unanswered(event) if ctx.text else question
    if not (handover := ctx.app.handovers.begin(event, words.language, question)):
        return Reply(words("human.nobody"))
    told = words("human.told", minutes=f"{ctx.app.settings.conversation.human_minutes:g}")
    buttons = [button(words("human.never_mind"), "never_mind", handover.id)]
    if deaf := not event.chat.private and ctx.app.platforms.status(event.platform).deaf:
        buttons.append(button(words("button.write"), "say", form=True))
    return Reply(paragraphs(told, words(f"human.relay_{deaf}" if deaf else "human.relay")), [buttons])


def _release(ctx: CommandContext, person: str) -> Reply:
    name = ctx.app.handovers.waiting().get(person)
    ended = ctx.app.handovers.release(person)
    if not name and not ended:
        return _discreet(ctx, Reply(ctx.words("human.not_waiting")))
    return _ended(ctx, ended, name or ended[0].name)


def _ended(ctx: CommandContext, ended: list[Handover], name: str) -> Reply:
    """The closing goes where the notice went. If that is here, it serves as the reply."""
    here, reply = (ctx.event.platform, ctx.event.chat.id), None
    for handover in ended:
        if not reply and any((platform, notice.chat.id) == here for platform, notice in handover.notices):
            reply = ctx.app.handovers.closing(handover, "moderator")
        else:
            ctx.app.handovers.tell_closing(handover, "moderator")
    return _discreet(ctx, reply or Reply(ctx.words("human.ended_by_moderator", name=name)))


def _discreet(ctx: CommandContext, reply: Reply) -> Reply:
    """Who has called a moderator, and even that someone has not, is none of a public group's business."""
    among_staff = ctx.event.chat.private or ctx.app.access.in_moderators_chat(ctx.event)
    return reply if among_staff else replace(reply, mode="private")
