"""Groups of unanswered questions, in /review."""

from adapters.base import Reply
from bot.buttons import PAGE, button, numbered
from bot.commands.context import CommandContext
from bot.commands.picking import picker
from bot.commands.registry import press
from bot.i18n import Markdown, lines, shorten
from bot.knowledge.index import short_id
from bot.people import Role
from bot.teaching.review import Topic
from nlp.faq.intents import OFF_TOPIC

_QUOTED = 6


@press("topics", Role.MODERATOR)
def topic_list(ctx: CommandContext) -> Reply:
    return _listing(ctx, "")


@press("topic", Role.MODERATOR)
def show_topic(ctx: CommandContext, topic_id: int) -> Reply:
    words = ctx.words
    choices = [
        button(words("topics.make"), "new", "topic", topic_id),
        button(words("topics.existing"), "topic_other", topic_id, 0),
        button(words("review.off_topic"), "topic_tag", topic_id, short_id(OFF_TOPIC)),
    ]
    text = _described(ctx, ctx.app.review.topic(topic_id))
    return ctx.screen(text, [choices, [button(words("button.back"), "topics")]])


@press("topic_other", Role.MODERATOR)
def choose_intent(ctx: CommandContext, topic_id: int, page: int) -> Reply:
    heading, back = (
        _described(ctx, ctx.app.review.topic(topic_id)),
        button(ctx.words("button.back"), "topic", topic_id),
    )
    return picker(ctx, heading, ["topic_tag", topic_id], ["topic_other", topic_id], page, [[back]])


@press("topic_tag", Role.MODERATOR)
def label_topic(ctx: CommandContext, topic_id: int, identifier: str) -> Reply:
    ids, tag = (
        [row.id for row in ctx.app.review.topic(topic_id).questions],
        ctx.knowledge.index.tag_of_id(identifier),
    )
    ctx.app.labeller.label_all(ids, tag, ctx.person, undo_key=f"topic-{topic_id}")
    return _listing(ctx, ctx.words("topics.labelled", count=len(ids), tag=tag), undo=topic_id)


@press("topic_undo", Role.MODERATOR)
def undo_topic(ctx: CommandContext, topic_id: int) -> Reply:
    ctx.app.labeller.undo(ctx.person, f"topic-{topic_id}")
    return _listing(ctx, ctx.words("teach.undone"))


def _listing(ctx: CommandContext, note: str, undo: int | None = None) -> Reply:
    words, found = ctx.words, ctx.app.review.topics()[:PAGE]

    def line(topic: Topic) -> str:
        return f"{len(topic.questions)} × {shorten(topic.questions[0].text, 80)}"

    text, rows = numbered(found, line, lambda topic: ["topic", topic.id])
    onward = [
        button(words("review.button"), "next"),
        *([button(words("button.undo"), "topic_undo", undo)] if undo else []),
    ]
    return ctx.screen(lines([note, words("topics.heading" if found else "topics.none"), text]), [*rows, onward])


def _described(ctx: CommandContext, topic: Topic) -> Markdown:
    quoted = [ctx.words("topics.question", text=shorten(row.text, 100)) for row in topic.questions[:_QUOTED]]
    more = len(topic.questions) - _QUOTED
    return lines(
        [
            ctx.words("topics.people" if topic.people > 1 else "topics.person", count=topic.people),
            *quoted,
            ctx.words("list.more", count=more) if more > 0 else "",
        ]
    )
