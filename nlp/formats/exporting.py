"""Writes an FAQ or a list of records in the format that a file's name asks for."""

import codecs
import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from nlp import InputError
from nlp.faq.intents import Faq
from nlp.faq.writing import dump_faq
from nlp.formats.files import replacing
from nlp.formats.formulas import guard
from nlp.formats.spreadsheet import as_rows
from nlp.formats.workbooks import write_workbook

_TABLES = (".csv", ".tsv", ".xlsx")


def write_faq(faq: Faq, path: Path) -> None:
    """As JSON, CSV, TSV or xlsx, each of which `read_faq` reads back as the same FAQ."""
    if _format(path, (".json", *_TABLES)) == ".json":
        with replacing(path) as file:
            file.write(dump_faq(faq).encode())
    else:
        _write_table(as_rows(faq), path)


def write_records(records: Iterable[Mapping[str, object]], path: Path) -> int:
    """As JSON Lines or as a table headed by the first record's keys, one record at a time. Returns how many."""
    count = 0

    def rows() -> Iterator[Sequence[object]]:
        nonlocal count
        keys: list[str] = []
        for count, record in enumerate(records, 1):
            if count == 1:
                yield (keys := list(record))
            values = map(record.get, keys)
            yield [value if value is None or isinstance(value, (int, float)) else str(value) for value in values]

    if _format(path, (".jsonl", *_TABLES)) == ".jsonl":
        with replacing(path) as file:
            for record in records:
                file.write(json.dumps(record, ensure_ascii=False, default=str).encode(errors="replace") + b"\n")
                count += 1
    else:
        _write_table(rows(), path)
    return count


def _format(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The name {path.name} should end in {', '.join(suffixes[:-1])} or {suffixes[-1]}.")
    return path.suffix.lower()


def _write_table(rows: Iterable[Sequence[object]], path: Path) -> None:
    """No cell can become a formula."""
    suffix = path.suffix.lower()
    typed = suffix == ".xlsx"
    guarded = ([guard(cell, typed=typed) if isinstance(cell, str) else cell for cell in row] for row in rows)
    with replacing(path) as file:
        if typed:
            write_workbook(file, guarded)
        else:
            text = codecs.getwriter("utf-8-sig")(file, "replace")  # Excel needs the mark to read UTF-8
            csv.writer(text, "excel-tab" if suffix == ".tsv" else "excel").writerows(guarded)
