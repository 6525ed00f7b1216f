"""Uploading and downloading the FAQ."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from bot.dashboard.visit import Visit, Visiting
from bot.errors import Refusal
from bot.knowledge.loading import faq_of
from bot.store import state
from bot.teaching import faq_file
from bot.teaching.lessons import exportable
from bot.teaching.trainer import train_if_due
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
def show(visit: Visiting) -> Response:
    return _page(visit)


@router.post("/intents/transfer", max_body_size=MAX_BYTES + 10_000)
def upload(visit: Visiting) -> Response:
    """The one place where a running bot writes the intents file. Replacing has no undo here, so it is for admins."""
    app, file = visit.app, visit.form.get("file")
    replace, dry_run = bool(visit.field("replace")), bool(visit.field("preview"))
    if replace:
        visit.require_admin()
    if not isinstance(file, UploadFile) or not file.filename:
        raise Refusal("web_transfer.no_file")
    with app.db.read() as connection:
        stored = faq_of(state.get(connection, "faq"))
    try:
        faq = _read(file, visit.field("base_url").strip())
        report = import_faq(faq, app.settings.intents, replace=replace, dry_run=dry_run, stored=stored)
    except (InputError, OSError) as error:
        problem = visit.say("web_transfer.unwritable", cause=error.strerror) if isinstance(error, OSError) else error
        return _page(visit, problem=str(problem))
    if not dry_run:
        faq_file.take_in(app)
        train_if_due(app)
    return _page(visit, report)


@router.get("/intents/download/faq.{kind}")
def download(visit: Visiting, kind: Literal["xlsx", "csv", "json"]) -> Response:
    with TemporaryDirectory() as folder:
        write_faq(exportable(visit.app), path := Path(folder, f"faq.{kind}"))
        attachment = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attachment, media_type=_TYPES[kind])


def _page(visit: Visit, report: ImportReport | None = None, problem: str = "") -> Response:
    return visit.page("transfer", 400 if problem else 200, report=report, problem=problem, limit=MAX_BYTES)


def _read(file: UploadFile, base_url: str) -> Faq:
    """Under its own name as far as that is safe, since the name tells the format and appears in messages."""
    name = re.sub(r"[^\w .()-]", "_", str(file.filename))[-60:].strip(". ") or "upload"
    with TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        return read_faq(path, base_url)
