"""Making an intent in two steps, its question and then its answer: from nothing, a review card or a topic."""

from adapters.base import Reply
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.registry import press
from bot.commands.teach import attached, created, patterns_in, responses_in, with_attached
from bot.i18n import lines, paragraphs, shorten
from bot.people import Role
from bot.store import records
from bot.store.records import NewIntent
from bot.teaching import editing

_QUOTED = 3


@press("new", Role.MODERATOR)
def ask_question(ctx: CommandContext, source: str, number: int) -> Reply:
    """`source` is `blank`, `message` or `topic`, and `number` is that message's or topic's id."""
    asked = [ctx.app.labeller.logged(message_id) for message_id in _message_ids(ctx, source, number)[:_QUOTED]]
    quoted = lines(ctx.words("topics.question", text=shorten(message.text)) for message in asked)
    text = paragraphs(quoted, ctx.words("teach.ask_question"))
    return ctx.prompt(text, ["new_question", source, number])


@press("new_question", Role.MODERATOR)
def ask_answer(ctx: CommandContext, source: str, number: int) -> Reply:
    ids, patterns = _message_ids(ctx, source, number), patterns_in(ctx.text)
    editing.check_patterns(ctx.app.kb, ctx.app.labeller, ids, patterns)
    ctx.remember(records.NEW_INTENT, f"{source}:{number}", NewIntent(ids, patterns))
    return ctx.prompt(ctx.words("teach.ask_new_answer", question=patterns[0]), ["new_answer", source, number])


@press("new_answer", Role.MODERATOR)
def make(ctx: CommandContext, source: str, number: int) -> Reply:
    ids, patterns = ctx.recall(records.NEW_INTENT, f"{source}:{number}")
    responses = responses_in(with_attached(ctx.text, attached(ctx)))
    tag, change = editing.make_intent(ctx.app.kb, ctx.app.labeller, ctx.editor, ids, patterns, responses)
    ctx.discard(records.NEW_INTENT, f"{source}:{number}")
    if source == "message":
        ctx.app.answerer.answer_if_owed(ctx.app.labeller.logged(number))
    return created(ctx, tag, change, [button(ctx.words("review.button"), "next")] if ids else [])


def _message_ids(ctx: CommandContext, source: str, number: int) -> list[int]:
    if source == "topic":
        return [question.id for question in ctx.app.review.topic(number).questions]
    return [number] if source == "message" else []
