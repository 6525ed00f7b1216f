"""The review queue, the groups of unanswered questions, and the labels that wait for a rewording."""

from functools import partial

from fastapi import APIRouter, Response

from bot.dashboard.visit import Note, Visit, Visiting
from bot.store import labels
from bot.teaching import labelling, review, topics

SHOWN = 30

_LABELS_SEARCHED = 2000

router = APIRouter()


@router.get("/inbox")
def queue(visit: Visiting) -> Response:
    cards = review.queue(visit.app, visit.person, SHOWN)
    return _page(visit, "inbox", cards=cards, needs_rewording=partial(labelling.needs_rewording, visit.app))


@router.get("/inbox/topics")
def new_topics(visit: Visiting) -> Response:
    return _page(visit, "topics", topics=topics.topics(visit.app)[:SHOWN])


@router.get("/inbox/reword")
def unworded(visit: Visiting) -> Response:
    """Labelling is quick when rewording can be left for later, which is here."""
    app = visit.app
    with app.db.read() as connection:
        recent = labels.recent(connection, _LABELS_SEARCHED)
    intents = app.knowledge.faq.intents
    waiting = [row for row in recent if row.label in intents and not row.set_aside]
    return _page(visit, "reword", messages=[row for row in waiting if labelling.needs_rewording(app, row)][:SHOWN])


@router.post("/inbox/skip")
def skip(visit: Visiting) -> Response:
    for message_id in visit.numbers("id"):
        review.skip(visit.app, visit.person, labelling.logged(visit.app, message_id))
    return visit.done(Note(visit.say("web_inbox.skipped")))


def _page(visit: Visit, template: str, **values: object) -> Response:
    return visit.page(template, waiting=review.waiting(visit.app), faq=visit.app.knowledge.faq, **values)
