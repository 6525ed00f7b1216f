"""The review queue, ready labels, the groups of unanswered questions, and the labels that could be reworded."""

from fastapi import APIRouter, Response

from bot.dashboard.context import PageContext, SignedIn
from bot.store import labels
from bot.store.records import Note
from nlp.examples import OFF_TOPIC

SHOWN = 30

_READY_SHOWN = 100
_LABELS_SEARCHED = 2000

router = APIRouter()


@router.get("/inbox")
def queue(ctx: SignedIn) -> Response:
    def named(tag: str) -> str:
        return ctx.say("review.off_topic") if tag == OFF_TOPIC else tag

    cards = ctx.app.review.queue(ctx.person, SHOWN)
    return _page(ctx, "inbox", cards=cards, named=named, needs_rewording=ctx.app.labeller.needs_rewording)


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


@router.post("/inbox/skip")
def skip(ctx: SignedIn) -> Response:
    for message_id in ctx.numbers("id"):
        ctx.app.review.skip(ctx.person, ctx.app.labeller.logged(message_id))
    return ctx.done(Note(ctx.say("web_inbox.skipped")))


def _page(ctx: PageContext, template: str, **values: object) -> Response:
    return ctx.page(template, waiting=ctx.app.review.waiting(), faq=ctx.app.kb.current.faq, **values)
