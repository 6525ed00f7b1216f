"""/only_in and /until: keeping an intent to some places, or to a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from adapters.base import Button, Reply
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.history import undo_button
from bot.commands.picking import name_of, tag_completions
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import lines, paragraphs
from bot.knowledge.index import short_id
from bot.people import Role
from bot.teaching import editing, limits
from nlp.faq.intents import Intent
from nlp.text import normalise


@command("only_in", Role.MODERATOR, argument="intent", required=True, complete=tag_completions, private=True)
def only_in(ctx: CommandContext) -> Reply:
    intent, typed = _named(ctx)
    return _set_places(ctx, intent, typed) if typed else _screen(ctx, intent)


@command("until", Role.MODERATOR, argument="intent", required=True, complete=tag_completions, private=True)
def until(ctx: CommandContext) -> Reply:
    intent, typed = _named(ctx)
    return _set_day(ctx, intent, typed) if typed else _screen(ctx, intent)


@press("limits", Role.MODERATOR)
def show(ctx: CommandContext, identifier: str) -> Reply:
    return _screen(ctx, ctx.intent(identifier))


@press("ask_limit", Role.MODERATOR)
def ask(ctx: CommandContext, identifier: str, key: str) -> Reply:
    if key not in ("only_in", "until"):
        raise Refusal("button.stale")
    text = ctx.words(f"limits.ask_{key}", tag=ctx.intent(identifier).tag)
    return ctx.prompt(text, [key, identifier], [[button(ctx.words("button.back"), "limits", identifier)]])


@press("only_in", Role.MODERATOR)
def places_typed(ctx: CommandContext, identifier: str) -> Reply:
    return _set_places(ctx, ctx.intent(identifier), ctx.text)


@press("until", Role.MODERATOR)
def day_typed(ctx: CommandContext, identifier: str) -> Reply:
    return _set_day(ctx, ctx.intent(identifier), ctx.text)


@press("place", Role.MODERATOR)
def add_place(ctx: CommandContext, identifier: str, place: str) -> Reply:
    added = limits.places_in(place)
    return _edit(ctx, ctx.intent(identifier), lambda now: replace(now, only_in=(*now.only_in, *added)))


@press("everywhere", Role.MODERATOR)
def everywhere(ctx: CommandContext, identifier: str) -> Reply:
    return _edit(ctx, ctx.intent(identifier), lambda now: replace(now, only_in=()))


@press("forever", Role.MODERATOR)
def forever(ctx: CommandContext, identifier: str) -> Reply:
    return _edit(ctx, ctx.intent(identifier), lambda now: replace(now, until=""))


def _named(ctx: CommandContext) -> tuple[Intent, str]:
    """The intent, and what follows its name. A tag may have spaces, so the longest that fits is taken."""
    index, words = ctx.knowledge.index, ctx.text.split()
    name, bar, typed = ctx.text.partition("|")
    cuts = [(" ".join(words[:end]), " ".join(words[end:])) for end in range(min(len(words), 40), 0, -1)]
    if not cuts:
        raise Refusal("limits.usage")
    name, typed = (name, typed) if bar else next((cut for cut in cuts if index.find_tag(cut[0])), cuts[-1])
    return ctx.intent(short_id(index.require_tag(name.strip()))), typed.strip()


def _set_places(ctx: CommandContext, intent: Intent, typed: str) -> Reply:
    if _says(ctx, typed, "here"):
        if ctx.event.chat.private:
            raise Refusal("limits.not_here")
        typed = ctx.event.chat.parent or ctx.event.chat.id
    places = () if _says(ctx, typed, "everywhere") else limits.places_in(typed or "?")
    return _edit(ctx, intent, lambda now: replace(now, only_in=places))


def _set_day(ctx: CommandContext, intent: Intent, typed: str) -> Reply:
    typed = date.today().isoformat() if _says(ctx, typed, "today") else typed
    day = "" if _says(ctx, typed, "forever") else limits.day_in(typed or "?")
    return _edit(ctx, intent, lambda now: replace(now, until=day))


def _says(ctx: CommandContext, typed: str, word: str) -> bool:
    """In any of the bot's languages."""
    spellings = (one for words in ctx.app.catalogue.languages.values() for one in words(f"limits.{word}").split(","))
    return normalise(typed) in map(normalise, spellings)


def _edit(ctx: CommandContext, intent: Intent, edit: Callable[[Intent], Intent]) -> Reply:
    change = editing.edit(ctx.app.kb, ctx.editor, intent.tag, edit)
    ctx.app.trainer.train_if_due()
    return _screen(ctx, ctx.intent(short_id(intent.tag)), [undo_button(ctx.words, change.id)])


def _screen(ctx: CommandContext, intent: Intent, undo: Sequence[Button] = ()) -> Reply:
    words, identifier, chat = ctx.words, short_id(intent.tag), ctx.event.chat
    # The id goes into the button, since this screen may be shown in a private chat.
    around = {chat.parent or chat.id: "channel", chat.community: "community"} if chat.community else {}
    here = [
        button(words(f"limits.{'add' if intent.only_in else 'only'}_{kind}"), "place", identifier, place)
        for place, kind in around.items()
        if place not in intent.only_in
    ]
    rows = [
        here,
        [button(words("limits.type_places"), "ask_limit", identifier, "only_in")]
        + [button(words("limits.no_places"), "everywhere", identifier)] * bool(intent.only_in),
        [button(words("limits.type_day"), "ask_limit", identifier, "until")]
        + [button(words("limits.no_day"), "forever", identifier)] * bool(intent.until),
        [*undo, button(words("button.back"), "show", identifier)],
    ]
    state = limits.described(words, intent) or words("limits.none")
    card = lines([words("teach.card", name=name_of(ctx, intent)), state])
    return ctx.screen(paragraphs(words("teach.saved") if undo else "", card), rows)
