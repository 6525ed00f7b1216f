"""Choosing an intent from a list that can be paged and searched."""

from collections.abc import Sequence

from adapters.base import Reply
from bot.buttons import Rows, paged
from bot.commands.call import Call
from bot.knowledge.index import short_id
from bot.words import lines, paragraphs, shorten
from nlp.examples import OFF_TOPIC
from nlp.faq.intents import Intent
from nlp.text import normalise


def name_of(call: Call, intent: Intent) -> str:
    """A tag that was made from the question says nothing more than the title."""
    title = intent.title_in(call.languages)
    if normalise(title).startswith(normalise(intent.tag)) and len(intent.tag) > len(title) / 2:
        return title
    return f"{intent.tag} – {title}" if title else intent.tag


def picker(
    call: Call, heading: str, chosen: Sequence[object], browsing: Sequence[object], page: int, more: Rows = ()
) -> Reply:
    """`chosen` is pressed with an intent's id. `browsing` is pressed with a page, or with a search as its text."""
    found = _matching(call) if call.text else []
    note = call.words("pick.no_match") if call.text and not found else ""
    intents = found or [intent for intent in call.knowledge.faq.intents.values() if intent.tag != OFF_TOPIC]
    text, rows = paged(
        call.words,
        intents[:10] if found else intents,
        lambda intent: name_of(call, intent),
        lambda intent: [*chosen, short_id(intent.tag)],
        page,
        browsing,
    )
    shown = paragraphs(heading, lines([note, text]), call.words("pick.how"))
    return call.prompt(shown, [*browsing, 0], [*rows, *more], form=call.words("pick.search"))


def tag_completions(call: Call) -> Sequence[tuple[str, str]]:
    intents = _matching(call) if call.text else list(call.knowledge.faq.intents.values())
    return [(shorten(name_of(call, intent), 100), short_id(intent.tag)) for intent in intents[:25]]


def _matching(call: Call) -> list[Intent]:
    return [intent for intent in call.knowledge.search(call.text) if intent.tag != OFF_TOPIC]
