"""Tells which format a file, folder or web address is in, and hands it to that format's reader."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from nlp import InputError
from nlp.faq.decoding import Warn, decode, load_json
from nlp.faq.intents import Faq
from nlp.faq.reading import faq_from
from nlp.formats import dialogflow, rasa
from nlp.formats.fetching import fetch, is_address
from nlp.formats.files import MAX_FILES, check_contents, check_page_size, is_zip, read_file, unzip
from nlp.formats.spreadsheet import SheetOptions, read_spreadsheet

_YAML = (".yml", ".yaml")
_MARKDOWN = (".md", ".mdx", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_DATA = (".csv", ".tsv", ".xlsx", ".json", ".zip", *_YAML)
_NOT_THE_OWNERS = {"__MACOSX", "node_modules", "site-packages", "venv"}
_NOT_THE_BOT = {*_NOT_THE_OWNERS, "tests", "results", "models"}
_NOT_AN_ANSWER = re.compile(r"README|_sidebar|_navbar|(?:LICENSE|CHANGELOG|CONTRIBUTING|CODE_OF_CONDUCT|SUMMARY)\.")
_RASA_1 = re.compile(rb"^## ?intent:", re.MULTILINE)

_Wanted = Callable[[str], bool]


def read_faq(source: Path | str, base_url: str = "", sheets: SheetOptions | None = None) -> Faq:
    """From a page, a folder of answers, a spreadsheet, a Rasa project, a Dialogflow ES export or an intents file.

    Only a `str` can be a web address. `base_url` is where a page or folder is published, for its relative links.
    What could not be carried over is in the FAQ's warnings.
    """
    if base_url and not re.match(r"https?://[^\s/\[\]]+(?:/|$)", base_url, re.IGNORECASE):
        raise InputError(f'The page\'s address should look like https://example.org/faq, not "{base_url}".')
    sheets = sheets or SheetOptions()
    if isinstance(source, str) and is_address(source):
        name, faq = _read_address(source, base_url, sheets)
    else:
        path = Path(source)
        name = path.name or path.resolve().name
        if path.is_dir():
            faq = _read_folder(partial(_files_in, path), name, base_url)
        else:
            faq = _read_file(read_file(path), name, base_url, sheets)
    if not any(intent.patterns or intent.responses for intent in faq.intents.values()):
        raise InputError(" ".join([f"{name} has no question or answer to import.", *faq.warnings[:3]]))
    return faq


def _read_address(address: str, base_url: str, sheets: SheetOptions) -> tuple[str, Faq]:
    download = fetch(address)
    name, is_html = download.name, "html" in download.media_type
    if not is_html and name.lower().endswith(_DATA):
        return name, _read_file(download.data, name, base_url, sheets)
    if not is_html and not download.media_type.startswith("text/") and not name.lower().endswith(_MARKDOWN):
        raise InputError(f"{name} is not a Markdown or HTML page, but {download.media_type}.")
    return name, _read_page(download.text, name, base_url or download.address, is_html)


def _read_file(data: bytes, name: str, base_url: str, sheets: SheetOptions) -> Faq:
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in _MARKDOWN + _HTML:
        check_page_size(len(data), name)
        return _read_page(partial(decode, data, name), name, base_url, suffix in _HTML)
    if suffix in _YAML:
        return _read_folder(lambda wanted: {name: data} if wanted is _belongs_to_a_project else {}, name, base_url)
    if suffix == ".zip" and is_zip(data):
        return _read_folder(partial(unzip, data, name), name, base_url)
    if suffix == ".json" or ".json.bak" in name:
        warnings: list[str] = []
        return _with(warnings, faq_from(load_json(data, name, warnings.append), name))
    try:
        return read_spreadsheet(data, name, sheets)
    except InputError as not_a_table:
        if suffix not in (".txt", ""):
            raise
        try:
            return _read_page(partial(decode, data, name), name, base_url, False)
        except InputError:
            raise not_a_table from None


def _read_page(read: Callable[[Warn], str], name: str, address: str, is_html: bool) -> Faq:
    from nlp.formats.pages.faq import read_page

    warnings: list[str] = []
    text = read(warnings.append)
    is_html = is_html or text.lstrip()[:14].lower().startswith(("<!doctype html", "<html"))
    return _with(warnings, read_page(text, name, address, is_html=is_html))


def _with(warnings: list[str], faq: Faq) -> Faq:
    return replace(faq, warnings=(*warnings, *faq.warnings))


def _read_folder(read: Callable[[_Wanted], dict[str, bytes]], name: str, base_url: str) -> Faq:
    def files_that(wanted: _Wanted) -> dict[str, bytes]:
        return {path.replace("\\", "/"): data for path, data in sorted(read(wanted).items())}

    files = files_that(_belongs_to_a_project)
    if dialogflow.is_export(files):
        return dialogflow.read_export(files, name)
    if rasa_files := rasa.project_files({path: data for path, data in files.items() if path.lower().endswith(_YAML)}):
        return rasa.read_project(rasa_files, name)
    if (answers := files_that(_is_an_answer)) and not any(map(_RASA_1.search, answers.values())):
        from nlp.formats.pages.faq import read_answer_files

        return read_answer_files(answers, name, base_url)
    raise InputError(
        f"{name} is neither a Rasa project (version 2 or later, in YAML) nor a Dialogflow ES export, "
        "and holds no answers in Markdown. A page, a spreadsheet or an intents file is imported by its own name."
    )


def _belongs_to_a_project(path: str) -> bool:
    return path.lower().endswith((".json", *_YAML)) and not _is_skipped(path, _NOT_THE_BOT)


def _is_an_answer(path: str) -> bool:
    name = re.split(r"[/\\]", path)[-1]
    return (
        name.lower().endswith(_MARKDOWN) and not _is_skipped(path, _NOT_THE_OWNERS) and not _NOT_AN_ANSWER.match(name)
    )


def _is_skipped(path: str, names: set[str]) -> bool:
    return any(part.startswith(".") or part in names for part in PurePosixPath(path.replace("\\", "/")).parts)


def _files_in(folder: Path, wanted: _Wanted) -> dict[str, bytes]:
    paths: dict[str, Path] = {}
    for visited, (parent, folders, names) in enumerate(os.walk(folder)):
        folders[:] = [name for name in folders if not _is_skipped(name, _NOT_THE_OWNERS)]
        for path in (Path(parent, name) for name in names):
            if wanted(relative := path.relative_to(folder).as_posix()) and path.is_file():
                paths[relative] = path
        if max(visited, len(paths)) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files. Name the bot's own folder.")
    check_contents([path.stat().st_size for path in paths.values()], str(folder))
    return {name: read_file(path) for name, path in paths.items()}
