"""Searching the log."""

from datetime import date, datetime, time, timedelta
from functools import cache, partial
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response

from bot.dashboard.context import PageContext, SignedIn
from bot.dashboard.naming import tag_named, typed_name
from bot.dashboard.pages.labels import label_in_force
from bot.errors import Refusal
from bot.i18n import storable
from bot.people import join_key, platform_names
from bot.store import browsing
from bot.store.browsing import Filters, Kind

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
    member: str = "",
    since: str = "",
    until: str = "",
    before: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    if platform and platform not in platform_names():
        raise Refusal("web.bad_request")
    filters = Filters(
        search=storable(q),
        platform=platform,
        kind=kind,
        tags=_tags(ctx, storable(intent).strip()),
        people=_people(storable(member).strip()),
        since=_midnight(since),
        until=_midnight(until, days_later=1),
    )
    with ctx.app.db.read() as connection:
        page = browsing.page(connection, PAGE, filters, before)
    return ctx.page(
        "conversations",
        page=page,
        unfinished=bool(page.before) and len(page.messages) < PAGE,
        filters=dict(q=q, platform=platform, kind=kind, intent=intent, member=member, since=since, until=until),  # noqa: C408
        platforms=["", *platform_names()],
        kinds=get_args(Kind),
        longest=LONGEST_SEARCH,
        needs_rewording=ctx.app.labeller.needs_rewording,
        typed_name=cache(partial(typed_name, ctx)),
        label_in_force=partial(label_in_force, ctx),
    )


def _tags(ctx: PageContext, typed: str) -> list[str]:
    """The log also has the tags of intents that were removed."""
    if not typed:
        return []
    if tag := tag_named(ctx, typed):
        return [tag]
    return [typed, *(intent.tag for intent in ctx.app.kb.current.index.containing(typed))]


def _people(typed: str) -> list[str]:
    """An id may come with its platform, or without."""
    return [typed, *(join_key(platform, typed) for platform in platform_names())] if typed else []


def _midnight(day: str, days_later: int = 0) -> float | None:
    try:
        return datetime.combine(date.fromisoformat(day) + timedelta(days_later), time()).timestamp() if day else None
    except (ValueError, OverflowError):
        raise Refusal("web.bad_request") from None
