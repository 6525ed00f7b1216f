"""Uploading and downloading the FAQ."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from bot.dashboard.context import PageContext, SignedIn
from bot.errors import Refusal
from bot.knowledge.base import faq_of
from bot.store import state
from bot.teaching import faq_file
from bot.training.examples import exportable
from nlp.errors import InputError
from nlp.faq.documents import MAX_BYTES
from nlp.faq.intents import Faq
from nlp.formats import import_faq, read_faq, write_faq
from nlp.formats.importing import ImportReport

_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "json": "application/json",
}

router = APIRouter()


@router.get("/intents/transfer")
def show(ctx: SignedIn) -> Response:
    return _page(ctx)


@router.post("/intents/transfer", max_body_size=MAX_BYTES + 10_000)
def upload(ctx: SignedIn) -> Response:
    """The one place where a running bot writes the intents file. Replacing has no undo here, so it is for admins."""
    app, file = ctx.app, ctx.form.get("file")
    replace, dry_run = bool(ctx.field("replace")), bool(ctx.field("preview"))
    if replace:
        ctx.require_admin()
    if not isinstance(file, UploadFile) or not file.filename:
        raise Refusal("web_transfer.no_file")
    with app.db.read() as connection:
        stored = faq_of(state.get(connection, "faq"))
    try:
        faq = _read(file, ctx.field("base_url").strip())
        report = import_faq(faq, app.settings.intents, replace=replace, dry_run=dry_run, stored=stored)
    except (InputError, OSError) as error:
        problem = ctx.say("web_transfer.unwritable", cause=error.strerror) if isinstance(error, OSError) else error
        return _page(ctx, problem=str(problem))
    if not dry_run:
        faq_file.take_in(app.kb, app.settings)
        app.trainer.train_if_due()
    return _page(ctx, report)


@router.get("/intents/download/faq.{kind}")
def download(ctx: SignedIn, kind: Literal["xlsx", "csv", "json"]) -> Response:
    with TemporaryDirectory() as folder:
        write_faq(exportable(ctx.app.kb, ctx.app.settings), path := Path(folder, f"faq.{kind}"))
        attachment = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attachment, media_type=_TYPES[kind])


def _page(ctx: PageContext, report: ImportReport | None = None, problem: str = "") -> Response:
    return ctx.page("transfer", 400 if problem else 200, report=report, problem=problem, limit=MAX_BYTES)


def _read(file: UploadFile, base_url: str) -> Faq:
    """Under its own name as far as that is safe, since the name tells the format and appears in messages."""
    name = re.sub(r"[^\w .()-]", "_", str(file.filename))[-60:].strip(". ") or "upload"
    with TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        return read_faq(path, base_url)
