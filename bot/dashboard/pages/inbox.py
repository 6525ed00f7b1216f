"""The review queue, ready labels, the groups of unanswered questions, and the labels that could be reworded."""

from functools import partial

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from bot.dashboard.context import Ids, PageContext, SignedIn
from bot.dashboard.naming import quoted
from bot.dashboard.pages.labels import label_in_force
from bot.dashboard.rendering import address
from bot.store import labels
from bot.store.records import Note

SHOWN = 30

_READY_SHOWN = 100
_LABELS_SEARCHED = 2000

router = APIRouter()


@router.get("/inbox")
def queue(ctx: SignedIn) -> Response:
    cards = ctx.app.review.queue(ctx.person, SHOWN)
    return _page(ctx, "inbox", cards=cards, needs_rewording=ctx.app.labeller.needs_rewording)


@router.get("/inbox/ready")
def ready_labels(ctx: SignedIn) -> Response:
    return _page(ctx, "ready", messages=ctx.app.review.ready(ctx.person)[:_READY_SHOWN])


@router.get("/inbox/topics")
def new_topics(ctx: SignedIn) -> Response:
    return _page(ctx, "topics", topics=ctx.app.review.topics()[:SHOWN])


@router.get("/inbox/reword")
def unworded(ctx: SignedIn) -> Response:
    """Labelling is quick when rewording can be left for later, which is here."""
    app = ctx.app
    with app.db.read() as connection:
        recent = labels.recent(connection, _LABELS_SEARCHED)
    intents = app.kb.current.faq.intents
    waiting = [row for row in recent if row.label in intents and not row.set_aside]
    return _page(ctx, "reword", messages=[row for row in waiting if app.labeller.needs_rewording(row)][:SHOWN])


@router.get("/inbox/skipped")
def skipped(ctx: SignedIn) -> Response:
    return _page(ctx, "skipped", messages=ctx.app.review.skipped(ctx.person)[:_READY_SHOWN])


@router.post("/inbox/skip")
def skip(ctx: SignedIn, ids: Ids = None) -> Response:
    messages = [ctx.app.labeller.logged(message_id) for message_id in ids or ctx.chosen()]
    for message in messages:
        ctx.app.review.skip(ctx.person, message)
    back = address("/inbox/unskip", ids=[message.id for message in messages])
    return ctx.done(Note(ctx.say("web_inbox.skipped", what=quoted(ctx, messages)), back))


@router.post("/inbox/unskip")
def unskip(ctx: SignedIn, ids: Ids = None) -> Response:
    """An undo has the messages in its address."""
    messages = [ctx.app.labeller.logged(message_id) for message_id in ids or ctx.chosen()]
    for message in messages:
        ctx.app.review.unskip(ctx.person, message)
    back = address("/inbox/skip", ids=[message.id for message in messages])
    return ctx.done(Note(ctx.say("web_inbox.unskipped", what=quoted(ctx, messages)), back, redo=bool(ids)))


@router.post("/inbox/topics/make")
def make_intent(ctx: SignedIn) -> Response:
    return RedirectResponse(address("/intents/new", message=ctx.chosen()), 303)


def _page(ctx: PageContext, template: str, **values: object) -> Response:
    waiting = ctx.app.review.waiting_for(ctx.person)
    return ctx.page(template, waiting=waiting, label_in_force=partial(label_in_force, ctx), **values)
