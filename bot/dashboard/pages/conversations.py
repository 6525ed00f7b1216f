"""Searching the log."""

from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response

from bot.dashboard.context import SignedIn
from bot.errors import Refusal
from bot.i18n import storable
from bot.people import platform_names
from bot.store import browsing
from bot.store.browsing import Kind

PAGE = 50
LONGEST_SEARCH = 200


router = APIRouter()


@router.get("/conversations")
def conversations(
    ctx: SignedIn,
    q: Annotated[str, Query(max_length=LONGEST_SEARCH)] = "",
    platform: str = "",
    kind: Kind = "",
    intent: str = "",
    before: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    if platform and platform not in platform_names():
        raise Refusal("web.bad_request")
    app = ctx.app
    tag = app.kb.current.index.find_tag(intent) or storable(intent).strip()
    with app.db.read() as connection:
        page = browsing.page(connection, PAGE, before=before, search=storable(q), platform=platform, kind=kind, tag=tag)
    return ctx.page(
        "conversations",
        page=page,
        unfinished=bool(page.before) and len(page.messages) < PAGE,
        filters={"q": q, "platform": platform, "kind": kind, "intent": intent},
        platforms=["", *platform_names()],
        kinds=get_args(Kind),
        longest=LONGEST_SEARCH,
        faq=app.kb.current.faq,
        needs_rewording=app.labeller.needs_rewording,
    )
