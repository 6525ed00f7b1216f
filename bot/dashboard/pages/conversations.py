"""Searching the log."""

from functools import partial
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Response

from bot.dashboard.context import SignedIn
from bot.i18n import storable
from bot.store import browsing
from bot.store.browsing import Kind
from bot.teaching import labelling

PAGE = 50
LONGEST_SEARCH = 200

Platform = Literal["", "telegram", "discord", "terminal"]

router = APIRouter()


@router.get("/conversations")
def conversations(
    ctx: SignedIn,
    q: Annotated[str, Query(max_length=LONGEST_SEARCH)] = "",
    platform: Platform = "",
    kind: Kind = "",
    intent: str = "",
    before: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    app = ctx.app
    tag = app.knowledge.index.find_tag(intent) or storable(intent).strip()
    with app.db.read() as connection:
        page = browsing.page(connection, PAGE, before=before, search=storable(q), platform=platform, kind=kind, tag=tag)
    return ctx.page(
        "conversations",
        page=page,
        unfinished=bool(page.before) and len(page.messages) < PAGE,
        filters={"q": q, "platform": platform, "kind": kind, "intent": intent},
        platforms=get_args(Platform),
        kinds=get_args(Kind),
        longest=LONGEST_SEARCH,
        faq=app.knowledge.faq,
        needs_rewording=partial(labelling.needs_rewording, app),
    )
