"""/review: one card at a time. Each handler takes `flow`, which says whether another card follows."""

from adapters.base import Button, Reply
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.documents import passage_choice
from bot.commands.picking import name_of, picker
from bot.commands.registry import command, press
from bot.commands.review_ready import ready_list
from bot.commands.review_topics import topic_list
from bot.errors import Refusal
from bot.i18n import Markdown, lines, paragraphs, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.store.messages import Message
from bot.teaching.review import Card
from nlp.faq.intents import OFF_TOPIC

QUEUE = "queue"
SINGLE = "one"
_SHOWN = 720
"""Characters of a question, which leaves a card room for the team's answer and a passage."""


@command("review", Role.MODERATOR, argument="topics", private=True)
def review_command(ctx: CommandContext) -> Reply:
    if ctx.text.lower().startswith("topic"):
        return topic_list(ctx)
    return ready_list(ctx) if ctx.app.review.ready(ctx.person) else next_card(ctx)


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
    if not ctx.text:
        text = paragraphs(_quoted(ctx, ctx.app.labeller.logged(message_id)), ctx.words("label.reword"))
        back = button(ctx.words("button.back"), "asis", flow, message_id)
        return ctx.prompt(
            text, ["reword", flow, message_id, identifier], [[back]], form=ctx.words("label.reword_button")
        )
    return labelled(ctx, flow, ctx.app.labeller.reword(message_id, chosen, ctx.person, ctx.text))


@press("asis", Role.MODERATOR)
def leave_as_is(ctx: CommandContext, flow: str, message_id: int) -> Reply:
    if not (message := ctx.app.labeller.logged(message_id)).label:
        raise Refusal("button.stale")
    return labelled(ctx, flow, message)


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
    """What follows a label: the member's answer if they are owed one, and the next card."""
    ctx.app.answerer.answer_if_owed(message)
    note, afterthoughts = _confirmation(ctx, message), [_undo(ctx, flow, message)]
    if ctx.app.labeller.needs_rewording(message):
        afterthoughts.append(
            button(ctx.words("label.reword_button"), "reword", flow, message.id, short_id(message.label))
        )
    if flow == QUEUE:
        return _next(ctx, note, afterthoughts)
    return ctx.screen(lines([note, ctx.words(f"label.{ctx.app.labeller.reach(message)}")]), [afterthoughts])


def _next(ctx: CommandContext, note: str, undo: list[Button]) -> Reply:
    if upcoming := ctx.app.review.next_card(ctx.person):
        return _card(ctx, QUEUE, upcoming, note, undo)
    return ctx.screen(paragraphs(note, ctx.words("review.empty")), [undo])


def _card(ctx: CommandContext, flow: str, shown: Card, note: str, undo: list[Button]) -> Reply:
    words, message = ctx.words, shown.message
    facts = [
        words("review.asked", id=message.id, count=shown.asked),
        words("review.set_aside", tag=message.label) if message.set_aside else "",
        _doubt(ctx, message) if message.rival and not message.set_aside else "",
        words("review.picked", tag=message.picked) if message.picked else "",
        words("review.answered", tag=message.intent) if message.decision == "answer" and message.reply else "",
        words("review.unhelpful") if message.helped is False else "",
        words("review.helped") if message.helped else "",
        words("team_answer.given", text=shorten(shown.answer, 400)) if shown.answer else "",
    ]
    intents = [ctx.knowledge.faq.intents[tag] for tag in shown.guesses]
    rows = [[button(name_of(ctx, intent), "tag", flow, message.id, short_id(intent.tag))] for intent in intents]
    elsewhere = [
        button(words("review.other"), "other", flow, message.id, 0),
        button(words("team_answer.save"), "team_answer", message.id)
        if shown.answer
        else button(words("review.new"), "new", "message", message.id),
        button(words("review.off_topic"), "tag", flow, message.id, short_id(OFF_TOPIC)),
    ]
    onward = [button(words("review.skip"), "skip", message.id), *undo, button(words("topics.button"), "topics")]
    passage, adopt = passage_choice(ctx, message)
    if adopt:  # In place of the least likely intent, as a message holds five rows.
        rows = [*rows[:2], adopt]
    text = paragraphs(note, lines([_quoted(ctx, message), *facts]), passage)
    return ctx.screen(text, [*rows, elsewhere, onward if flow == QUEUE else []])


def _doubt(ctx: CommandContext, message: Message) -> Markdown:
    tag, rival = (ctx.words("review.off_topic") if tag == OFF_TOPIC else tag for tag in (message.label, message.rival))
    return ctx.words("review.doubted", tag=tag, rival=rival)


def _quoted(ctx: CommandContext, message: Message) -> Markdown:
    """A post's title keeps its own line, and a long post its end, where the question often stands."""
    text = "\n".join(" ".join(line.split()) for line in message.text.splitlines() if line.strip(" \t`"))
    if len(text) > _SHOWN:
        text = f"{text[: _SHOWN * 2 // 3]} … {text[-_SHOWN // 3 :]}"
    return ctx.words("review.question", text=text)


def _confirmation(ctx: CommandContext, message: Message) -> Markdown:
    return ctx.words(
        "label.off_topic" if message.label == OFF_TOPIC else "label.done", id=message.id, tag=message.label
    )


def _undo(ctx: CommandContext, flow: str, message: Message) -> Button:
    return button(ctx.words("button.undo"), "unlabel", flow, message.id)
