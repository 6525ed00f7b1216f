"""Choosing an intent from a list that can be paged and searched."""

from collections.abc import Sequence

from adapters.base import Reply
from bot.buttons import Rows, paged
from bot.commands.context import CommandContext
from bot.i18n import lines, paragraphs, shorten
from bot.knowledge.index import short_id
from nlp.faq.intents import OFF_TOPIC, Intent
from nlp.text import normalise


def name_of(ctx: CommandContext, intent: Intent) -> str:
    """A tag that was made from the question says nothing more than the title."""
    title = intent.title_in(ctx.languages)
    if normalise(title).startswith(normalise(intent.tag)) and len(intent.tag) > len(title) / 2:
        return title
    return f"{intent.tag} – {title}" if title else intent.tag


def picker(
    ctx: CommandContext, heading: str, chosen: Sequence[object], browsing: Sequence[object], page: int, more: Rows = ()
) -> Reply:
    """`chosen` is pressed with an intent's id. `browsing` is pressed with a page, or with a search as its text."""
    found = _matching(ctx) if ctx.text else []
    note = ctx.words("pick.no_match") if ctx.text and not found else ""
    intents = found or [intent for intent in ctx.knowledge.faq.intents.values() if intent.tag != OFF_TOPIC]
    text, rows = paged(
        ctx.words,
        intents[:10] if found else intents,
        lambda intent: name_of(ctx, intent),
        lambda intent: [*chosen, short_id(intent.tag)],
        page,
        browsing,
    )
    shown = paragraphs(heading, lines([note, text]), ctx.words("pick.how"))
    return ctx.prompt(shown, [*browsing, 0], [*rows, *more], form=ctx.words("pick.search"))


def tag_completions(ctx: CommandContext) -> Sequence[tuple[str, str]]:
    intents = _matching(ctx) if ctx.text else list(ctx.knowledge.faq.intents.values())
    return [(shorten(name_of(ctx, intent), 100), short_id(intent.tag)) for intent in intents[:25]]


def _matching(ctx: CommandContext) -> list[Intent]:
    return [intent for intent in ctx.knowledge.search(ctx.text) if intent.tag != OFF_TOPIC]
