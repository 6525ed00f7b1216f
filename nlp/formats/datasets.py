"""Tables to train and evaluate on. Rows keep their order, and repeats stay."""

import logging
from pathlib import Path

from nlp import InputError
from nlp.faq.decoding import tidy_tag
from nlp.faq.intents import Example
from nlp.formats.files import read_file
from nlp.formats.headings import ANSWER, CATEGORY, INTENT, QUESTION
from nlp.formats.tables import Table, read_tables

log = logging.getLogger(__name__)


def read_examples(path: Path) -> list[Example]:
    """A `text,intent` table, with its off-topic rows. A row without a text is passed over."""
    examples = []
    for table in _tables(path, {INTENT, CATEGORY}, "text,intent"):
        tag_column = (table.having(INTENT) or table.having(CATEGORY))[0].place
        text_column = table.having(QUESTION)[0].place
        for number, cells in table.rows:
            if text := cells[text_column]:
                if not cells[tag_column]:
                    raise InputError(f'{table.place} {number} has no intent. Give it one, or "oos" if it is off-topic.')
                examples.append(Example(text, tidy_tag(cells[tag_column])))
    if not examples:
        raise InputError(f"{path.name} has no row with a text.")
    return examples


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """A `prompt,reply` table. A row that lacks either is passed over."""
    pairs = []
    for table in _tables(path, {ANSWER}, "prompt,reply"):
        prompt, reply = table.having(QUESTION)[0].place, table.having(ANSWER)[0].place
        pairs += [(cells[prompt], cells[reply]) for _, cells in table.rows if cells[prompt] and cells[reply]]
    if not pairs:
        raise InputError(f"{path.name} has no row with both a prompt and a reply.")
    return pairs


def _tables(path: Path, partners: set[str], example: str) -> list[Table]:
    tables, warnings = read_tables(
        read_file(path), path.name, lambda roles: QUESTION in roles and bool(roles & partners), example
    )
    for warning in warnings:
        log.warning("%s", warning)
    return tables
