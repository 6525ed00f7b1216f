"""Making an intent in two steps, its question and then its answer: from nothing, a review card or a topic."""

from adapters.base import Reply
from bot.buttons import button
from bot.commands.call import Call
from bot.commands.registry import press
from bot.commands.teach import created, patterns_in, responses_in
from bot.conversation.belated import answer_if_owed
from bot.people import Role
from bot.teaching import labelling, topics
from bot.words import lines, paragraphs, shorten

_QUOTED = 3


@press("new", Role.MODERATOR)
def ask_question(call: Call, source: str, number: int) -> Reply:
    """`source` is `blank`, `message` or `topic`, and `number` is that message's or topic's id."""
    asked = [labelling.logged(call.app, message_id) for message_id in _message_ids(call, source, number)[:_QUOTED]]
    quoted = lines(call.words("topics.question", text=shorten(message.text)) for message in asked)
    text = paragraphs(quoted, call.words("teach.ask_question"))
    return call.prompt(text, ["new_question", source, number])


@press("new_question", Role.MODERATOR)
def ask_answer(call: Call, source: str, number: int) -> Reply:
    ids, patterns = _message_ids(call, source, number), patterns_in(call.text)
    topics.check_patterns(call.app, ids, patterns)
    call.remember(f"draft:{source}:{number}", [ids, patterns])
    return call.prompt(call.words("teach.ask_new_answer", question=patterns[0]), ["new_answer", source, number])


@press("new_answer", Role.MODERATOR)
def make(call: Call, source: str, number: int) -> Reply:
    ids, patterns = call.recall(f"draft:{source}:{number}")
    tag, change = topics.make_intent(call.app, ids, patterns, responses_in(call.text), call.person)
    call.remember(f"draft:{source}:{number}", None)
    if source == "message":
        answer_if_owed(call.app, labelling.logged(call.app, number))
    return created(call, tag, change, [button(call.words("review.button"), "next")] if ids else [])


def _message_ids(call: Call, source: str, number: int) -> list[int]:
    if source == "topic":
        return [question.id for question in topics.topic(call.app, number).questions]
    return [number] if source == "message" else []
