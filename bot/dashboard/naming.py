"""How a form names an intent, and how a note names messages."""

from collections.abc import Sequence

from bot.dashboard.context import PageContext
from bot.errors import Refusal
from bot.i18n import shorten
from bot.store.messages import Message
from nlp.faq.intents import OFF_TOPIC

MOST_FOUND = 8


def tag_named(ctx: PageContext, typed: str) -> str | None:
    """By its tag, by its title, or by words that only one intent has."""
    index = ctx.app.kb.current.index
    if tag := OFF_TOPIC if typed == ctx.title(OFF_TOPIC) else index.find_tag(typed):
        return tag
    found = [intent.tag for intent in index.containing(typed)]
    found = [tag for tag in found if ctx.title(tag).casefold() == typed.casefold()] or found
    return found[0] if len(found) == 1 else None


def typed_name(ctx: PageContext, tag: str) -> str:
    """What stands for an intent in a field: its title, unless that could mean another."""
    return title if tag and tag_named(ctx, title := ctx.title(tag)) == tag else tag


def require_tag(ctx: PageContext, typed: str) -> str:
    if tag := tag_named(ctx, typed):
        return tag
    index = ctx.app.kb.current.index
    if several := index.containing(typed)[:MOST_FOUND]:
        raise Refusal("web_inbox.several", tag=typed, nearest=" · ".join(ctx.title(one.tag) for one in several))
    return index.require_tag(typed)


def chosen_tag(ctx: PageContext) -> str:
    """A pressed button's `tag` counts before a typed one. Its intent may have been renamed since the page was made."""
    if pressed := ctx.field("tag"):
        return ctx.app.kb.current.index.require_tag(ctx.app.kb.current_tag(pressed))
    if not (typed := ctx.field("typed")):
        raise Refusal("web_inbox.no_intent")
    return require_tag(ctx, typed)


def quoted(ctx: PageContext, messages: Sequence[Message]) -> str:
    if messages[1:]:
        return ctx.say("web_inbox.messages", count=len(messages))
    return f"“{shorten(messages[0].text, 50)}”"
