"""Uploading and downloading the FAQ."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from fastapi import APIRouter, Response
from starlette.datastructures import UploadFile

from bot.dashboard.context import LARGEST_FORM, PageContext, SignedIn
from bot.dashboard.pages.history import shown, undo_address
from bot.errors import Refusal
from bot.teaching import drafts
from bot.teaching.transfer import ImportReport, exportable, import_faq
from nlp import InputError
from nlp.faq.decoding import MAX_BYTES
from nlp.faq.intents import Faq
from nlp.formats import read_faq, write_faq
from nlp.formats.columns import Column, ColumnChoice, ColumnsError
from nlp.formats.fetching import is_address
from nlp.formats.spreadsheet import Layout, SheetOptions

_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
    "json": "application/json",
}
_KEPT_BYTES = LARGEST_FORM * 7 // 10
"""A file up to this size travels, in Base64, with the form that imports it after a check."""

router = APIRouter()


@router.get("/intents/transfer")
def show(ctx: SignedIn) -> Response:
    return _page(ctx)


@router.post("/intents/transfer", max_body_size=MAX_BYTES + 10_000)
def upload(ctx: SignedIn) -> Response:
    """The one place where a running bot writes the intents file. Replacing the whole FAQ is for admins."""
    app = ctx.app
    replace, dry_run = bool(ctx.field("replace")), bool(ctx.field("preview"))
    if replace:
        ctx.require_admin()
    if address := ctx.field("address").strip():
        ctx.require_operator()  # The bot's machine can reach addresses that its moderators must not.
        if not is_address(address):
            raise Refusal("web_setup.not_an_address")
    name, data = (address, b"") if address else _uploaded(ctx)
    layouts: list[Layout] = []
    choice = ColumnChoice.of(
        ctx.fields("question_column"),
        ctx.fields("answer_column"),
        ctx.field("intent_column"),
        has_header=not ctx.field("no_header"),
    )
    try:
        reading = ctx.field("base_url").strip(), SheetOptions(choice, layouts.append)
        faq = read_faq(address, *reading) if address else _read(name, data, *reading)
        report = import_faq(app.kb, app.settings, ctx.person, faq, replace=replace, dry_run=dry_run)
    except ColumnsError as error:
        return _page(ctx, problem=str(error), picker=_picker(name, data, [error.columns]))
    except (InputError, OSError) as error:
        problem = ctx.say("web_transfer.unwritable", cause=error.strerror) if isinstance(error, OSError) else error
        return _page(ctx, problem=str(problem))
    if not dry_run:
        app.trainer.train_if_due()
    picker = _picker(name, data, [layout.columns for layout in layouts]) if dry_run else None
    effect, undo = shown(ctx, report.effect.revisions), report.change and undo_address(report.change)
    updated = sum(bool(revision.after) for revision in report.altered)
    thin = 0 if dry_run else drafts.thin(app.kb.current)
    return _page(ctx, report, thin=thin, layouts=layouts, picker=picker, effect=effect, undo=undo, updated=updated)


@router.get("/intents/download/faq.{kind}")
def download(ctx: SignedIn, kind: Literal["xlsx", "csv", "json"]) -> Response:
    with TemporaryDirectory() as folder:
        write_faq(exportable(ctx.app.kb), path := Path(folder, f"faq.{kind}"))
        attachment = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=attachment, media_type=_TYPES[kind])


def _page(ctx: PageContext, report: ImportReport | None = None, problem: str = "", **sheet: object) -> Response:
    return ctx.page("transfer", 400 if problem else 200, report=report, problem=problem, limit=MAX_BYTES, **sheet)


def _uploaded(ctx: PageContext) -> tuple[str, bytes]:
    """The chosen file, or else the one that came back with the form that picks its columns."""
    file = ctx.form.get("file")
    if isinstance(file, UploadFile) and file.filename:
        return file.filename, file.file.read()
    if not ctx.field("kept"):
        raise Refusal("web_transfer.no_file")
    try:
        return ctx.field("kept_name"), base64.b64decode(ctx.field("kept"))
    except ValueError:
        raise Refusal("web.bad_request") from None


def _picker(name: str, data: bytes, tables: list[Sequence[Column]]) -> dict[str, object]:
    """A column goes by its heading where it can, since its letter may mean another column in the next sheet."""
    options = {}
    for columns in tables:
        headings = Counter(column.heading for column in columns)
        for column in columns:
            is_telling = column.heading and headings[column.heading] == 1
            options[column.heading if is_telling else f"{column.letter}:"] = f"{column.letter}: {column.heading[:60]}"
    kept = base64.b64encode(data).decode() if len(data) <= _KEPT_BYTES else ""
    return {"name": name, "kept": kept, "options": options}


def _read(name: str, data: bytes, base_url: str, sheets: SheetOptions) -> Faq:
    """Under its own name as far as that is safe, since the name tells the format and appears in messages."""
    name = re.sub(r"[^\w .()-]", "_", name)[-60:].strip(". ") or "upload"
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        return read_faq(path, base_url, sheets)
