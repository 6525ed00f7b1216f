"""/faq: browsing and searching the questions that the bot can answer."""

from collections.abc import Sequence
from dataclasses import replace

from adapters.base import Reply
from bot.buttons import PAGE, numbered, paged
from bot.commands.answers import offered
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.i18n import lines, shorten
from bot.knowledge.index import answerable, short_id
from bot.people import Role
from nlp.faq.intents import Intent
from nlp.language import languages


def _completions(ctx: CommandContext) -> Sequence[tuple[str, str]]:
    wanted = languages(ctx.text, ctx.event.sender.locale)
    return [(shorten(intent.title_in(wanted), 100), short_id(intent.tag)) for intent in _found(ctx, ctx.text)[:25]]


@command("faq", Role.MEMBER, argument="search", complete=_completions)
def faq(ctx: CommandContext) -> Reply:
    if not ctx.text:
        return replace(faq_page(ctx, 0), mode="post")
    if chosen := [intent for intent in _found(ctx, "") if short_id(intent.tag) == ctx.text]:
        return ctx.app.answerer.answer_with(ctx.event, chosen[0], "")
    wanted = languages(ctx.text, ctx.event.sender.locale)
    words = ctx.app.catalogue.words(wanted)
    if not (found := _found(ctx, ctx.text)):
        return Reply(words("faq.nothing"))
    text, rows = numbered(found[:PAGE], lambda intent: intent.title_in(wanted), _opening)
    return Reply(lines([words("faq.found"), text]), rows)


@press("faq", Role.MEMBER)
def faq_page(ctx: CommandContext, page: int) -> Reply:
    if not (intents := _found(ctx, "")):
        return Reply(ctx.words("faq.empty"), mode="replace")
    text, rows = paged(ctx.words, intents, lambda intent: intent.title_in(ctx.languages), _opening, page, ["faq"])
    return Reply(lines([ctx.words("faq.heading"), text]), rows, "replace")


@press("open", Role.MEMBER)
def open_(ctx: CommandContext, identifier: str) -> Reply:
    return ctx.app.answerer.answer_with(ctx.event, offered(ctx, identifier), "")


def _opening(intent: Intent) -> Sequence[str]:
    return "open", short_id(intent.tag)


def _found(ctx: CommandContext, query: str) -> list[Intent]:
    intents = ctx.knowledge.search(query) if query else ctx.knowledge.faq.intents.values()
    listed = (intent for intent in intents if not intent.small_talk and not intent.context_filter)
    actions = bool(ctx.app.actions)
    return [intent for intent in listed if answerable(intent, actions=actions) and (intent.title or intent.patterns)]
