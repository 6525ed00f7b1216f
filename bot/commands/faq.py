"""/faq: browsing and searching the questions that the bot can answer, for oneself or for someone else."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from adapters.base import Reply
from bot.buttons import PAGE, numbered, paged
from bot.commands import pointing
from bot.commands.answers import identities, is_own, listed, offered
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import lines, shorten
from bot.knowledge.index import short_id
from bot.people import Role, person_of
from bot.store import records
from bot.store.records import Pointer
from nlp.faq.intents import Intent
from nlp.language import languages
from nlp.text import normalise


def _completions(ctx: CommandContext) -> Sequence[tuple[str, str]]:
    wanted = languages(ctx.text, ctx.event.sender.locale)
    return [(shorten(intent.title_in(wanted), 100), short_id(intent.tag)) for intent in listed(ctx, ctx.text)[:25]]


@command("faq", Role.MEMBER, argument="search", complete=_completions, on_messages=True, member=True)
def faq(ctx: CommandContext) -> Reply:
    target = pointing.target_of(ctx)
    if chosen := _chosen(ctx, for_another=target is not None):
        return pointing.send_to(ctx, target, chosen) if target else ctx.app.answerer.answer_with(ctx.event, chosen, "")
    key = secrets.token_hex(6) if target else ""
    if target:
        with ctx.app.db.write() as connection:
            records.POINTER.put(connection, Pointer(ctx.person, target), key, person=person_of(target))
    if not ctx.text:
        return replace(page_for(ctx, key, 0) if target else faq_page(ctx, 0), mode="post")
    wanted = languages(ctx.text, ctx.event.sender.locale)
    words = ctx.app.catalogue.words(wanted)
    if not (found := listed(ctx, ctx.text)):
        return Reply(words("faq.nothing"))
    opening = ("open_for", key) if target else ("open",)
    text, rows = numbered(found[:PAGE], lambda one: one.title_in(wanted), lambda one: (*opening, short_id(one.tag)))
    heading = words("pointing.choose", name=target.sender.name) if target else words("faq.found")
    return Reply(lines([heading, text]), rows)


@press("faq", Role.MEMBER)
def faq_page(ctx: CommandContext, page: int) -> Reply:
    return _page(ctx, ctx.words("faq.heading"), listed(ctx), page, ["open"], ["faq"])


@press("faq_for", Role.MEMBER)
def page_for(ctx: CommandContext, key: str, page: int) -> Reply:
    """The entries that are like the other person's question come first."""
    target = _pointer(ctx, key).target
    intents = {intent.tag: intent for intent in (*listed(ctx, target.text), *listed(ctx))}
    heading = ctx.words("pointing.choose", name=target.sender.name)
    return _page(ctx, heading, list(intents.values()), page, ["open_for", key], ["faq_for", key])


@press("open", Role.MEMBER)
def open_(ctx: CommandContext, identifier: str) -> Reply:
    """An anonymous admin's answer to a slot's question will come under the group's name."""
    return ctx.app.answerer.answer_with(identities(ctx)[-1], offered(ctx, identifier), "")


@press("open_for", Role.MEMBER)
def open_for(ctx: CommandContext, key: str, identifier: str) -> Reply:
    """The list makes way for the answer, which is a new message because an edit notifies nobody."""
    target = _pointer(ctx, key).target
    intent = offered(replace(ctx, event=target), identifier)
    with ctx.app.db.write() as connection:
        if not records.POINTER.pop(connection, key):
            raise Refusal("button.stale")
    if ctx.event.bot_message:
        ctx.app.platforms.delete(ctx.event.platform, ctx.event.bot_message)
    return pointing.send_to(ctx, target, intent)


def _chosen(ctx: CommandContext, *, for_another: bool) -> Intent | None:
    """The entry that a menu completed. To send one to someone, it is enough to name it, or words that only it has."""
    if not ctx.text:
        return None
    entries, typed = listed(ctx), normalise(ctx.text)
    named = [intent for intent in entries if short_id(intent.tag) == ctx.text]
    if for_another and typed:
        named = named or [one for one in entries if typed in map(normalise, (one.tag, one.title_in(ctx.languages)))]
        matching = {intent.tag for intent in ctx.knowledge.index.containing(ctx.text)}
        named = named or [intent for intent in entries if intent.tag in matching]
    return named[0] if len(named) == 1 else None


def _page(
    ctx: CommandContext, heading: str, intents: Sequence[Intent], page: int, opening: Sequence[str], turn: Sequence[str]
) -> Reply:
    if not intents:
        return Reply(ctx.words("faq.empty"), mode="replace")
    text, rows = paged(
        ctx.words,
        intents,
        lambda one: one.title_in(ctx.languages),
        lambda one: (*opening, short_id(one.tag)),
        page,
        turn,
    )
    return Reply(lines([heading, text]), rows, "replace")


def _pointer(ctx: CommandContext, key: str) -> Pointer:
    """The list is for whoever asked for it, the person that it is meant for, and moderators."""
    with ctx.app.db.read() as connection:
        pointer = records.POINTER.get(connection, key)
    if not pointer or (pointer.target.platform, pointer.target.chat.id) != (ctx.event.platform, ctx.event.chat.id):
        raise Refusal("button.stale")
    if ctx.role == Role.MEMBER and not (is_own(ctx, pointer.caller) or is_own(ctx, person_of(pointer.target))):
        raise Refusal("button.not_yours")
    return pointer
