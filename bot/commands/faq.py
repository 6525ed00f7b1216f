"""/faq: browsing and searching the questions that the bot can answer."""

from collections.abc import Sequence
from dataclasses import replace

from adapters.base import Reply
from bot.buttons import PAGE, numbered, paged
from bot.commands.answers import offered
from bot.commands.call import Call
from bot.commands.registry import command, press
from bot.conversation.answering import answer_with
from bot.knowledge.index import answerable, short_id
from bot.people import Role
from bot.words import lines, shorten
from nlp.faq.intents import Intent
from nlp.language import languages


def _completions(call: Call) -> Sequence[tuple[str, str]]:
    wanted = languages(call.text, call.event.sender.locale)
    return [(shorten(intent.title_in(wanted), 100), short_id(intent.tag)) for intent in _found(call, call.text)[:25]]


@command("faq", Role.MEMBER, argument="search", complete=_completions)
def faq(call: Call) -> Reply:
    if not call.text:
        return replace(faq_page(call, 0), mode="post")
    if chosen := [intent for intent in _found(call, "") if short_id(intent.tag) == call.text]:
        return answer_with(call.app, call.event, chosen[0], "")
    wanted = languages(call.text, call.event.sender.locale)
    words = call.app.catalogue.words(wanted)
    if not (found := _found(call, call.text)):
        return Reply(words("faq.nothing"))
    text, rows = numbered(found[:PAGE], lambda intent: intent.title_in(wanted), _opening)
    return Reply(lines([words("faq.found"), text]), rows)


@press("faq", Role.MEMBER)
def faq_page(call: Call, page: int) -> Reply:
    if not (intents := _found(call, "")):
        return Reply(call.words("faq.empty"), mode="replace")
    text, rows = paged(call.words, intents, lambda intent: intent.title_in(call.languages), _opening, page, ["faq"])
    return Reply(lines([call.words("faq.heading"), text]), rows, "replace")


@press("open", Role.MEMBER)
def open_(call: Call, identifier: str) -> Reply:
    return answer_with(call.app, call.event, offered(call, identifier), "")


def _opening(intent: Intent) -> Sequence[str]:
    return "open", short_id(intent.tag)


def _found(call: Call, query: str) -> list[Intent]:
    intents = call.knowledge.search(query) if query else call.knowledge.faq.intents.values()
    listed = (intent for intent in intents if not intent.small_talk and not intent.context_filter)
    actions = bool(call.app.actions)
    return [intent for intent in listed if answerable(intent, actions=actions) and (intent.title or intent.patterns)]
