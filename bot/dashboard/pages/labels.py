"""Labelling from any page, and taking that back."""

import secrets
from collections.abc import Sequence

from fastapi import APIRouter, Response

from bot.dashboard.context import PageContext, SignedIn
from bot.errors import Refusal
from bot.store import labels, records
from bot.store.messages import Message
from bot.store.records import FormerLabel, Note
from nlp.examples import OFF_TOPIC

router = APIRouter()


@router.post("/labels")
def label(ctx: SignedIn) -> Response:
    """A pressed button's `tag` counts before a typed one."""
    before = _chosen(ctx)
    if not (tag := ctx.field("tag") or ctx.field("typed")):
        raise Refusal("web_inbox.no_intent")
    ids = [message.id for message in before]
    after = ctx.app.labeller.label_all(ids, tag, ctx.person, ctx.field("rewording") or None)
    for message in after:
        ctx.app.answerer.answer_if_owed(message)
    name = ctx.say("review.off_topic") if after[0].label == OFF_TOPIC else after[0].label
    text = ctx.say("web_inbox.labelled_many" if after[1:] else "web_inbox.labelled", count=len(after), tag=name)
    return ctx.done(Note(text, _way_back(ctx, before)))


@router.post("/labels/remove")
def remove(ctx: SignedIn) -> Response:
    before = _chosen(ctx)
    ctx.app.labeller.unlabel([message.id for message in before])
    return ctx.done(Note(ctx.say("label.removed"), _way_back(ctx, before)))


@router.post("/labels/undo/{number}")
def undo(ctx: SignedIn, number: int) -> Response:
    app = ctx.app
    with app.db.write() as connection:
        keys = records.FORMER_LABEL.holders(connection, f"{ctx.person}:{number}:")
        before = [kept for key in keys if (kept := records.FORMER_LABEL.pop(connection, key))]
    if not before:
        raise Refusal("teach.nothing_to_undo")
    app.labeller.unlabel([message_id for message_id, *_ in before])
    for message_id, tag, rewording, aside in before:
        if tag and app.kb.current.index.find_tag(tag):
            app.labeller.label(message_id, tag, ctx.person, rewording)
            if aside:
                with app.kb.changing() as connection:
                    labels.set_aside(connection, [message_id])
    return ctx.done(Note(ctx.say("teach.undone")))


def _chosen(ctx: PageContext) -> list[Message]:
    if not (ids := ctx.numbers("id")):
        raise Refusal("web_inbox.none_chosen")
    return [ctx.app.labeller.logged(message_id) for message_id in ids]


def _way_back(ctx: PageContext, before: Sequence[Message]) -> str:
    """Each former label is kept under its member's name, so that /forget erases it too."""
    number = secrets.randbits(48)
    with ctx.app.db.write() as connection:
        for message in before:
            key = f"{ctx.person}:{number}:{message.id}"
            kept = FormerLabel(message.id, message.label, message.rewording, message.set_aside)
            records.FORMER_LABEL.put(connection, kept, key, person=message.person)
    return f"/labels/undo/{number}"
