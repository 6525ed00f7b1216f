"""Labelling from any page, and taking that back."""

import secrets

from fastapi import APIRouter, Response

from bot.dashboard.context import PageContext, SignedIn
from bot.errors import Refusal
from bot.store.messages import Message
from bot.store.records import Note
from nlp.examples import OFF_TOPIC

router = APIRouter()


@router.post("/labels")
def label(ctx: SignedIn) -> Response:
    """A pressed button's `tag` counts before a typed one."""
    ids, number = _chosen(ctx), _undo_number()
    if not (tag := ctx.field("tag") or ctx.field("typed")):
        raise Refusal("web_inbox.no_intent")
    after = ctx.app.labeller.label_all(ids, tag, ctx.person, ctx.field("rewording") or None, undo_key=number)
    return _labelled(ctx, after, number)


@router.post("/labels/reword")
def reword(ctx: SignedIn) -> Response:
    number, tag, text = _undo_number(), ctx.field("tag"), ctx.field("rewording")
    return _labelled(ctx, [ctx.app.labeller.reword(_chosen(ctx)[0], tag, ctx.person, text, undo_key=number)], number)


def _labelled(ctx: PageContext, after: list[Message], number: str) -> Response:
    for message in after:
        ctx.app.answerer.answer_if_owed(message)
    name = ctx.say("review.off_topic") if after[0].label == OFF_TOPIC else after[0].label
    text = ctx.say("web_inbox.labelled_many" if after[1:] else "web_inbox.labelled", count=len(after), tag=name)
    return ctx.done(Note(text, f"/labels/undo/{number}"))


@router.post("/labels/accept")
def accept(ctx: SignedIn) -> Response:
    number = _undo_number()
    count = ctx.app.labeller.accept(_chosen(ctx), ctx.person, undo_key=number)
    return ctx.done(Note(ctx.say("ready.accepted", count=count), f"/labels/undo/{number}"))


@router.post("/labels/remove")
def remove(ctx: SignedIn) -> Response:
    ids, number = _chosen(ctx), _undo_number()
    ctx.app.labeller.unlabel(ids, ctx.person, undo_key=number)
    return ctx.done(Note(ctx.say("label.removed"), f"/labels/undo/{number}"))


@router.post("/labels/undo/{number}")
def undo(ctx: SignedIn, number: int) -> Response:
    ctx.app.labeller.undo(ctx.person, str(number))
    return ctx.done(Note(ctx.say("teach.undone")))


def _chosen(ctx: PageContext) -> list[int]:
    if not (ids := ctx.numbers("id")):
        raise Refusal("web_inbox.none_chosen")
    return ids


def _undo_number() -> str:
    return str(secrets.randbits(48))
