"""The list of intents, finding one, and trying a question."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.dashboard.context import SignedIn
from bot.dashboard.naming import MOST_FOUND, chosen_tag, typed_name
from bot.dashboard.pages.history import changed
from bot.dashboard.previews import asker_name, previews
from bot.dashboard.rendering import address
from bot.i18n import shorten, storable
from bot.teaching import editing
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


@router.get("/intents/find")
def find(ctx: SignedIn, q: str = "") -> list[dict[str, str]]:
    found = ctx.app.kb.current.index.containing(q)[:MOST_FOUND]
    return [{"title": ctx.title(intent.tag), "name": typed_name(ctx, intent.tag)} for intent in found]


@router.get("/intents/try")
def try_it(ctx: SignedIn, text: str = "") -> Response:
    if not (text := storable(text).strip()):
        return ctx.page("try", text="")
    explanation = explain(ctx.app.kb, text)
    turn, reply = ctx.app.answerer.rehearse(text, asker_name(ctx))
    return ctx.page(
        "try",
        text=text,
        explanation=explanation,
        turn=turn,
        previews=previews(reply),
        found=ctx.app.library.search(text),
        faq=ctx.app.kb.current.faq,
    )


@router.post("/intents/try")
def mend(ctx: SignedIn) -> Response:
    text, tag = " ".join(ctx.field("text").split()), chosen_tag(ctx)
    change = editing.file_under(ctx.app.kb, ctx.editor, tag, text)
    note = ctx.say("web_try.added", text=shorten(text, 50), tag=ctx.title(tag))
    return changed(ctx, note, change, address("/intents/try", text=text))
