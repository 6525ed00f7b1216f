"""The list of intents, trying a question, and the history of changes."""

from itertools import groupby
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Response
from sqlalchemy import Row

from bot.dashboard.context import SignedIn
from bot.i18n import storable
from bot.store import edits
from bot.store.database import Database
from bot.store.messages import LARGEST_ID
from bot.store.records import Note
from bot.teaching import editing
from bot.teaching.explaining import explain

PAGE = 50

_EDITS_READ = 300

router = APIRouter()


@router.get("/intents")
def listing(ctx: SignedIn, q: str = "", page: Annotated[int, Query(ge=1)] = 1) -> Response:
    knowledge = ctx.app.kb.current
    found = knowledge.search(q) if q.strip() else list(knowledge.faq.intents.values())
    pages = max(-(-len(found) // PAGE), 1)
    page = min(page, pages)
    shown = found[(page - 1) * PAGE : page * PAGE]
    return ctx.page("intents", q=q, intents=shown, count=len(found), page=page, pages=pages)


@router.get("/intents/try")
def try_it(ctx: SignedIn, text: str = "") -> Response:
    text = storable(text).strip()
    explanation = explain(ctx.app.kb, text) if text else None
    return ctx.page(
        "try", text=text, explanation=explanation, found=ctx.app.library.search(text), faq=ctx.app.kb.current.faq
    )


@router.get("/intents/history")
def history(ctx: SignedIn) -> Response:
    return ctx.page("history", changes=changes(ctx.app.db), faq=ctx.app.kb.current.faq)


@router.post("/intents/undo/{change}")
def undo(ctx: SignedIn, change: Annotated[int, Path(ge=1, le=LARGEST_ID)]) -> Response:
    editing.undo(ctx.app.kb, change)
    ctx.app.trainer.train_if_due()
    return ctx.done(Note(ctx.say("teach.undone")))


def changes(db: Database, tag: str | None = None) -> list[list[Row[Any]]]:
    """The latest first, each as its edits in their order."""
    with db.read() as connection:
        rows = edits.history(connection, _EDITS_READ, tag)
    return [list(together)[::-1] for _, together in groupby(rows, lambda row: row.change)]
