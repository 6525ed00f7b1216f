"""Reading, getting and removing drafted wordings."""

import logging
from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from adapters.markup import plain
from bot.dashboard.context import PageContext, SignedIn
from bot.dashboard.pages.history import changed
from bot.errors import Refusal
from bot.knowledge.drafts import StoredDraft, in_force
from bot.store import records
from bot.store.records import Note
from bot.teaching import drafts
from nlp import InputError
from nlp.faq.decoding import decode, tidy_text
from nlp.formats.fetching import shown
from nlp.text import normalise

log = logging.getLogger(__name__)

PAGE = 20
HERE = "/intents/drafts"

router = APIRouter()


@router.get(HERE)
def listing(ctx: SignedIn, q: str = "", page: int = 0) -> Response:
    return _page(ctx, q, max(page, 0))


@router.get(f"{HERE}/progress")
def progress(ctx: SignedIn) -> dict[str, Any]:
    running = ctx.app.drafter.is_drafting()
    with ctx.app.db.read() as connection:
        return {"running": running, "step": records.DRAFTING_NEWS.get(connection) or ""}


@router.post(f"{HERE}/start")
def start(ctx: SignedIn) -> Response:
    ctx.require_admin()
    return ctx.done(Note(ctx.say("web_drafts.started", count=ctx.app.drafter.start(ctx.editor))), HERE)


@router.post(f"{HERE}/paste")
def paste(ctx: SignedIn) -> Response:
    ctx.require_admin()
    file, reply = ctx.form.get("file"), ctx.field("reply")
    try:
        attached = decode(file.file.read(), file.filename) if isinstance(file, UploadFile) and file.filename else ""
        outcome = drafts.take_reply(ctx.app.kb, ctx.app.settings.model, ctx.editor, f"{reply}\n\n{attached}", log.info)
    except Refusal as refusal:
        return _page(ctx, problem=plain(ctx.words.refusal(refusal)))
    except InputError as error:
        return _page(ctx, problem=str(error))
    told = plain(drafts.describe(ctx.words, outcome))
    return changed(ctx, told, outcome.change, HERE) if outcome.change else ctx.done(Note(told), HERE)


@router.post(f"{HERE}/remove")
def remove(ctx: SignedIn) -> Response:
    """One draft, those of one intent, or all."""
    owner = next(iter(ctx.numbers("owner")), None)
    if owner is None:
        ctx.require_admin()
    chosen = [one for one in in_force(ctx.app.kb.refresh().stored) if owner in (None, one.owner)]
    # A browser changes the line ends in what it sends.
    texts = [one.text for one in chosen if ctx.field("text") in ("", tidy_text(one.text))]
    if not texts or not (change := drafts.remove(ctx.app.kb, ctx.editor, owner, set(texts))):
        raise Refusal("drafts.none")
    return changed(ctx, ctx.say("drafts.removed", count=len(texts)), change, "")


def _page(ctx: PageContext, query: str = "", page: int = 0, problem: str = "") -> Response:
    drafting = progress(ctx)  # Asked first, so that the drafts of a run which has ended are listed.
    stored, wanted = ctx.app.kb.refresh().stored, normalise(query)
    groups: dict[int, list[StoredDraft]] = defaultdict(list)
    for one in in_force(stored):
        if not wanted or wanted in normalise(f"{stored.tags.get(one.owner, '')} {one.text}"):
            groups[one.owner].append(one)
    return ctx.page(
        "drafts",
        400 if problem else 200,
        problem=problem,
        drafting=drafting,
        assistant=shown(ctx.app.settings.assistant.url),
        lacking=len(drafts.lacking(ctx.app.kb)),
        requests=drafts.requests(ctx.app.kb) if ctx.is_admin else [],
        groups=[(owner, stored.tags.get(owner), found) for owner, found in groups.items()][page * PAGE :][:PAGE],
        more=len(groups) > (page + 1) * PAGE,
        query=query,
        page=page,
    )
