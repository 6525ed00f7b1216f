"""Tells which format a file or folder is in, and hands it to that format's reader."""

import os
from pathlib import Path, PurePosixPath

from nlp.errors import InputError
from nlp.faq.documents import load_json
from nlp.faq.intents import Faq
from nlp.faq.reading import faq_from
from nlp.formats import dialogflow, rasa
from nlp.formats.files import MAX_FILES, check_contents, is_zip, read_file, unzip
from nlp.formats.spreadsheet import read_spreadsheet

_YAML = (".yml", ".yaml")
_NOT_THE_BOT = {"__MACOSX", "node_modules", "site-packages", "venv", "tests", "results", "models"}


def read_faq(path: Path) -> Faq:
    """From a spreadsheet, a Rasa project, a Dialogflow ES export or an intents file.

    What could not be carried over is in the FAQ's warnings.
    """
    name, suffix = path.name or str(path.absolute()), path.suffix.lower()
    if path.is_dir():
        faq = _read_project(_files_in(path), name)
    else:
        data = read_file(path)
        if suffix in _YAML:
            faq = _read_project({name: data}, name)
        elif suffix == ".zip" and is_zip(data):
            faq = _read_project(unzip(data, name, _belongs_to_a_project), name)
        elif suffix == ".json" or ".json.bak" in name:
            faq = faq_from(load_json(data, name), name)
        else:
            faq = read_spreadsheet(data, name)
    if not any(intent.patterns or intent.responses for intent in faq.intents.values()):
        raise InputError(" ".join([f"{name} has no question or answer to import.", *faq.warnings[:3]]))
    return faq


def _read_project(files: dict[str, bytes], name: str) -> Faq:
    files = {path.replace("\\", "/"): files[path] for path in sorted(files)}
    if dialogflow.is_export(files):
        return dialogflow.read_export(files, name)
    if rasa_files := rasa.project_files({path: data for path, data in files.items() if path.lower().endswith(_YAML)}):
        return rasa.read_project(rasa_files, name)
    raise InputError(
        f"{name} is neither a Rasa project (version 2 or later, in YAML) nor a Dialogflow ES export. "
        "A spreadsheet or an intents file is imported by its own name."
    )


def _belongs_to_a_project(path: str) -> bool:
    parts = PurePosixPath(path.replace("\\", "/")).parts
    return path.lower().endswith((".json", *_YAML)) and not any(map(_is_skipped, parts))


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _NOT_THE_BOT


def _files_in(folder: Path) -> dict[str, bytes]:
    paths: dict[str, Path] = {}
    for visited, (parent, folders, names) in enumerate(os.walk(folder)):
        folders[:] = [name for name in folders if not _is_skipped(name)]
        for path in (Path(parent, name) for name in names):
            if _belongs_to_a_project(path.name) and path.is_file():
                paths[path.relative_to(folder).as_posix()] = path
        if max(visited, len(paths)) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files. Name the bot's own folder.")
    check_contents([path.stat().st_size for path in paths.values()], str(folder))
    return {name: read_file(path) for name, path in paths.items()}
