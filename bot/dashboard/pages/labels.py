"""Labelling from any page, and taking that back."""

import secrets

from fastapi import APIRouter, Response

from bot.dashboard.context import Denied, PageContext, SignedIn
from bot.dashboard.naming import chosen_tag, quoted
from bot.store.messages import Message
from bot.store.records import Note
from nlp.text import normalise

router = APIRouter()


@router.post("/labels")
def label(ctx: SignedIn) -> Response:
    tag, number = chosen_tag(ctx), _undo_number()
    with ctx.app.db.lock("labelling", wait=True):
        fresh, stale = _as_seen(ctx, tag)
        rewordings = {one.id: text for one in fresh if (text := _rewording(ctx, one)) != one.rewording}
        after = ctx.app.labeller.label_all([one.id for one in fresh], tag, ctx.person, rewordings, undo_key=number)
    return _labelled(ctx, after, number, stale)


@router.post("/labels/reword")
def reword(ctx: SignedIn) -> Response:
    number, tag, text = _undo_number(), ctx.app.kb.current_tag(ctx.field("tag")), ctx.field("rewording")
    message = ctx.app.labeller.logged(ctx.chosen()[0])
    if message.label != tag or message.rewording not in (None, text):
        raise Denied(409, "label.changed_meanwhile", id=message.id)
    ctx.app.labeller.reword(message.id, tag, ctx.person, text, undo_key=number)
    return ctx.done(Note(ctx.say("web_inbox.reworded", what=quoted(ctx, [message])), f"/labels/undo/{number}"))


@router.post("/labels/accept")
def accept(ctx: SignedIn) -> Response:
    number = _undo_number()
    count = ctx.app.labeller.accept(ctx.chosen(), ctx.person, undo_key=number)
    return ctx.done(Note(ctx.say("ready.accepted", count=count), f"/labels/undo/{number}"))


@router.post("/labels/remove")
def remove(ctx: SignedIn) -> Response:
    number = _undo_number()
    with ctx.app.db.lock("labelling", wait=True):
        fresh, _ = _as_seen(ctx, "")
        ctx.app.labeller.unlabel([one.id for one in fresh], ctx.person, undo_key=number)
    return ctx.done(Note(ctx.say("web_inbox.unlabelled", what=quoted(ctx, fresh)), f"/labels/undo/{number}"))


@router.post("/labels/undo/{number}")
def undo(ctx: SignedIn, number: int, *, redo: bool = False) -> Response:
    """A redo undoes the undo."""
    back = _undo_number()
    what = quoted(ctx, ctx.app.labeller.undo(ctx.person, str(number), undo_key=back))
    if redo:
        return ctx.done(Note(ctx.say("web_inbox.redone", what=what), f"/labels/undo/{back}"))
    return ctx.done(Note(ctx.say("web_inbox.undone", what=what), f"/labels/undo/{back}?redo=1", redo=True))


def label_in_force(ctx: PageContext, message: Message) -> str:
    """Its own, or that of another message with the same words. A form sends back the one that its page showed."""
    return ctx.app.kb.current.labels.get(normalise(message.text)) or message.label or ""


def _as_seen(ctx: PageContext, tag: str) -> tuple[list[Message], int]:
    """The chosen messages, without those that have been given another label since the page was made, and how many."""
    kb = ctx.app.kb
    kb.refresh()

    def is_fresh(message: Message) -> bool:
        if f"seen{message.id}" not in ctx.form:
            return True
        seen = ctx.field(f"seen{message.id}")
        return label_in_force(ctx, message) in (tag, seen and kb.current_tag(seen))

    chosen = [ctx.app.labeller.logged(message_id) for message_id in ctx.chosen()]
    if not (fresh := list(filter(is_fresh, chosen))):
        raise Denied(409, "web_inbox.labelled_meanwhile", what=quoted(ctx, chosen))
    return fresh, len(chosen) - len(fresh)


def _rewording(ctx: PageContext, message: Message) -> str | None:
    """What was typed, for one message or in a selection. Only a field that showed a rewording can clear it."""
    typed, shown = ctx.field(f"rewording{message.id}") or ctx.field("rewording"), ctx.field("shown_rewording")
    kept: str | None = message.rewording
    return kept if typed == shown else typed or None


def _labelled(ctx: PageContext, after: list[Message], number: str, stale: int) -> Response:
    for message in after:
        ctx.app.answerer.answer_if_owed(message)
    text = ctx.say("web_inbox.labelled", what=quoted(ctx, after), tag=ctx.title(after[0].label))
    if stale:
        text += " " + ctx.say("web_inbox.left_alone", count=stale)
    return ctx.done(Note(text, f"/labels/undo/{number}"))


def _undo_number() -> str:
    return str(secrets.randbits(48))
