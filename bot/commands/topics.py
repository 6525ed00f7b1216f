"""Groups of unanswered questions, in /review."""

from adapters.base import Reply
from bot.buttons import PAGE, button, numbered
from bot.commands.call import Call
from bot.commands.picking import picker
from bot.commands.registry import press
from bot.knowledge.index import short_id
from bot.people import Role
from bot.teaching import labelling, topics
from bot.teaching.topics import Topic
from bot.words import Markdown, lines, shorten
from nlp.examples import OFF_TOPIC

_QUOTED = 6


@press("topics", Role.MODERATOR)
def topic_list(call: Call) -> Reply:
    return _listing(call, "")


@press("topic", Role.MODERATOR)
def show_topic(call: Call, topic_id: int) -> Reply:
    words = call.words
    choices = [
        button(words("topics.make"), "new", "topic", topic_id),
        button(words("topics.existing"), "topic_other", topic_id, 0),
        button(words("review.off_topic"), "topic_tag", topic_id, short_id(OFF_TOPIC)),
    ]
    text = _described(call, topics.topic(call.app, topic_id))
    return call.screen(text, [choices, [button(words("button.back"), "topics")]])


@press("topic_other", Role.MODERATOR)
def choose_intent(call: Call, topic_id: int, page: int) -> Reply:
    heading, back = (
        _described(call, topics.topic(call.app, topic_id)),
        button(call.words("button.back"), "topic", topic_id),
    )
    return picker(call, heading, ["topic_tag", topic_id], ["topic_other", topic_id], page, [[back]])


@press("topic_tag", Role.MODERATOR)
def label_topic(call: Call, topic_id: int, identifier: str) -> Reply:
    ids, tag = (
        [row.id for row in topics.topic(call.app, topic_id).questions],
        call.knowledge.index.tag_of_id(identifier),
    )
    labelling.label_all(call.app, ids, tag, call.person)
    call.remember(f"labelled:{topic_id}", ids)
    return _listing(call, call.words("topics.labelled", count=len(ids), tag=tag), undo=topic_id)


@press("topic_undo", Role.MODERATOR)
def undo_topic(call: Call, topic_id: int) -> Reply:
    labelling.unlabel(call.app, call.recall(f"labelled:{topic_id}"))
    return _listing(call, call.words("teach.undone"))


def _listing(call: Call, note: str, undo: int | None = None) -> Reply:
    words, found = call.words, topics.topics(call.app)[:PAGE]

    def line(topic: Topic) -> str:
        return f"{len(topic.questions)} × {shorten(topic.questions[0].text, 80)}"

    text, rows = numbered(found, line, lambda topic: ["topic", topic.id])
    onward = [
        button(words("review.button"), "next"),
        *([button(words("button.undo"), "topic_undo", undo)] if undo else []),
    ]
    return call.screen(lines([note, words("topics.heading" if found else "topics.none"), text]), [*rows, onward])


def _described(call: Call, topic: Topic) -> Markdown:
    quoted = [call.words("topics.question", text=shorten(row.text, 100)) for row in topic.questions[:_QUOTED]]
    more = len(topic.questions) - _QUOTED
    return lines(
        [
            call.words("topics.people" if topic.people > 1 else "topics.person", count=topic.people),
            *quoted,
            call.words("list.more", count=more) if more > 0 else "",
        ]
    )
