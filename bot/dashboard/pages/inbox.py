"""The review queue, the groups of unanswered questions, and the labels that wait for a rewording."""

from functools import partial

from fastapi import APIRouter, Response

from bot.dashboard.context import PageContext, SignedIn
from bot.store import labels
from bot.store.records import Note
from bot.teaching import labelling, review, topics

SHOWN = 30

_LABELS_SEARCHED = 2000

router = APIRouter()


@router.get("/inbox")
def queue(ctx: SignedIn) -> Response:
    cards = review.queue(ctx.app, ctx.person, SHOWN)
    return _page(ctx, "inbox", cards=cards, needs_rewording=partial(labelling.needs_rewording, ctx.app))


@router.get("/inbox/topics")
def new_topics(ctx: SignedIn) -> Response:
    return _page(ctx, "topics", topics=topics.topics(ctx.app)[:SHOWN])


@router.get("/inbox/reword")
def unworded(ctx: SignedIn) -> Response:
    """Labelling is quick when rewording can be left for later, which is here."""
    app = ctx.app
    with app.db.read() as connection:
        recent = labels.recent(connection, _LABELS_SEARCHED)
    intents = app.knowledge.faq.intents
    waiting = [row for row in recent if row.label in intents and not row.set_aside]
    return _page(ctx, "reword", messages=[row for row in waiting if labelling.needs_rewording(app, row)][:SHOWN])


@router.post("/inbox/skip")
def skip(ctx: SignedIn) -> Response:
    for message_id in ctx.numbers("id"):
        review.skip(ctx.app, ctx.person, labelling.logged(ctx.app, message_id))
    return ctx.done(Note(ctx.say("web_inbox.skipped")))


def _page(ctx: PageContext, template: str, **values: object) -> Response:
    return ctx.page(template, waiting=review.waiting(ctx.app), faq=ctx.app.knowledge.faq, **values)
