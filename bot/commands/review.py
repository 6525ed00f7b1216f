"""/review: one card at a time. Each handler takes `flow`, which says whether another card follows."""

from adapters.base import Button, Reply
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.documents import passage_choice
from bot.commands.picking import name_of, picker
from bot.commands.registry import command, press
from bot.commands.review_topics import topic_list
from bot.i18n import Markdown, lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store.messages import Message
from bot.teaching.review import Card
from nlp.examples import OFF_TOPIC

QUEUE = "queue"
SINGLE = "one"


@command("review", Role.MODERATOR, argument="topics", private=True)
def review_command(ctx: CommandContext) -> Reply:
    return topic_list(ctx) if ctx.text.lower().startswith("topic") else next_card(ctx)


@press("next", Role.MODERATOR)
def next_card(ctx: CommandContext) -> Reply:
    return _next(ctx, "", [])


@press("tag", Role.MODERATOR)
def tag(ctx: CommandContext, flow: str, message_id: int, identifier: str) -> Reply:
    chosen = ctx.knowledge.index.tag_of_id(identifier)
    return labelled(ctx, flow, ctx.app.labeller.label(message_id, chosen, ctx.person, undo_key=undo_key(message_id)))


@press("reword", Role.MODERATOR)
def reword(ctx: CommandContext, flow: str, message_id: int, identifier: str) -> Reply:
    chosen = ctx.knowledge.index.tag_of_id(identifier)
    return labelled(ctx, flow, ctx.app.labeller.reword(message_id, chosen, ctx.person, ctx.text))


@press("asis", Role.MODERATOR)
def leave_as_is(ctx: CommandContext, flow: str, message_id: int) -> Reply:
    return _done(ctx, flow, ctx.app.labeller.logged(message_id))


@press("other", Role.MODERATOR)
def other_intent(ctx: CommandContext, flow: str, message_id: int, page: int) -> Reply:
    back = button(ctx.words("button.back"), "card", flow, message_id)
    heading = _quoted(ctx, ctx.app.labeller.logged(message_id))
    return picker(ctx, heading, ["tag", flow, message_id], ["other", flow, message_id], page, [[back]])


@press("card", Role.MODERATOR)
def card(ctx: CommandContext, flow: str, message_id: int) -> Reply:
    return _card(ctx, flow, ctx.app.review.card_for(ctx.app.labeller.logged(message_id)), "", [])


@press("skip", Role.MODERATOR)
def skip(ctx: CommandContext, message_id: int) -> Reply:
    ctx.app.review.skip(ctx.person, ctx.app.labeller.logged(message_id))
    return _next(ctx, "", [button(ctx.words("button.undo"), "card", QUEUE, message_id)])


@press("unlabel", Role.MODERATOR)
def undo_label(ctx: CommandContext, flow: str, message_id: int) -> Reply:
    ctx.app.labeller.undo(ctx.person, undo_key(message_id))
    message = ctx.app.labeller.logged(message_id)
    note = ctx.words("teach.undone" if message.label else "label.removed")
    return _card(ctx, flow, ctx.app.review.card_for(message), note, [])


def undo_key(message_id: int) -> str:
    """A rewording passes none, as it is the second half of a label, and is undone with it."""
    return f"message-{message_id}"


def labelled(ctx: CommandContext, flow: str, message: Message) -> Reply:
    """What follows a label: the member's answer if they are owed one, and a rewording if the model needs one."""
    ctx.app.answerer.answer_if_owed(message)
    if not ctx.app.labeller.needs_rewording(message):
        return _done(ctx, flow, message)
    text = paragraphs(_confirmation(ctx, message), _quoted(ctx, message), ctx.words("label.reword"))
    choices = [button(ctx.words("label.leave"), "asis", flow, message.id), _undo(ctx, flow, message)]
    then = "reword", flow, message.id, short_id(message.label)
    return ctx.prompt(text, then, [choices], form=ctx.words("label.reword_button"))


def _done(ctx: CommandContext, flow: str, message: Message) -> Reply:
    note, undo = _confirmation(ctx, message), [_undo(ctx, flow, message)]
    if flow == QUEUE:
        return _next(ctx, note, undo)
    learning = "label.not_learned" if ctx.app.labeller.needs_rewording(message) else "label.learned"
    return ctx.screen(lines([note, ctx.words(learning)]), [undo])


def _next(ctx: CommandContext, note: str, undo: list[Button]) -> Reply:
    if upcoming := ctx.app.review.next_card(ctx.person):
        return _card(ctx, QUEUE, upcoming, note, undo)
    return ctx.screen(paragraphs(note, ctx.words("review.empty")), [undo])


def _card(ctx: CommandContext, flow: str, shown: Card, note: str, undo: list[Button]) -> Reply:
    words, message = ctx.words, shown.message
    facts = [
        words("review.asked", id=message.id, count=shown.asked),
        words("review.set_aside", tag=message.label) if message.set_aside else "",
        words("review.picked", tag=message.picked) if message.picked else "",
        words("review.answered", tag=message.intent) if message.decision == "answer" and message.reply else "",
        words("review.unhelpful") if message.helped is False else "",
    ]
    intents = [ctx.knowledge.faq.intents[tag] for tag in shown.guesses]
    rows = [[button(name_of(ctx, intent), "tag", flow, message.id, short_id(intent.tag))] for intent in intents]
    elsewhere = [
        button(words("review.other"), "other", flow, message.id, 0),
        button(words("review.new"), "new", "message", message.id),
        button(words("review.off_topic"), "tag", flow, message.id, short_id(OFF_TOPIC)),
    ]
    onward = [button(words("review.skip"), "skip", message.id), *undo, button(words("topics.button"), "topics")]
    passage, adopt = passage_choice(ctx, message)
    if adopt:  # In place of the least likely intent, as a message holds five rows.
        rows = [*rows[:2], adopt]
    text = paragraphs(note, lines([_quoted(ctx, message), *facts]), passage)
    return ctx.screen(text, [*rows, elsewhere, onward if flow == QUEUE else []])


def _quoted(ctx: CommandContext, message: Message) -> Markdown:
    return ctx.words("review.question", text=shorten(message.text, 400))


def _confirmation(ctx: CommandContext, message: Message) -> Markdown:
    return ctx.words(
        "label.off_topic" if message.label == OFF_TOPIC else "label.done", id=message.id, tag=message.label
    )


def _undo(ctx: CommandContext, flow: str, message: Message) -> Button:
    return button(ctx.words("button.undo"), "unlabel", flow, message.id)
