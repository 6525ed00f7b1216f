"""The list of intents, and trying a question."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.dashboard.context import SignedIn
from bot.i18n import storable
from bot.teaching.explaining import explain

PAGE = 50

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
