"""Buttons, whose payload is the name of a handler in `bot.commands` followed by its arguments."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from adapters.base import Button
from adapters.markup import escape, plain
from bot.i18n import Markdown, Words, lines, shorten
from bot.people import join_key

T = TypeVar("T")

Rows = Sequence[Sequence[Button]]

PAGE = 10
_ROW = 5


def button(label: str, handler: str, *arguments: object, form: bool = False) -> Button:
    text = plain(label) if isinstance(label, Markdown) else label
    return Button(shorten(text, 60) or "…", join_key(handler, *arguments), form)


def numbered(
    items: Sequence[T],
    label: Callable[[T], str],
    press: Callable[[T], Sequence[object]],
    first: int = 1,
    width: int = 120,
) -> tuple[Markdown, list[list[Button]]]:
    """A list, and a button with each line's number: whole questions do not fit on buttons side by side."""
    text = lines(f"**{number}** · {escape(shorten(label(item), width))}" for number, item in enumerate(items, first))
    buttons = [button(str(number), *map(str, press(item))) for number, item in enumerate(items, first)]
    return text, [buttons[start : start + _ROW] for start in range(0, len(buttons), _ROW)]


def paged(
    words: Words,
    items: Sequence[T],
    label: Callable[[T], str],
    press: Callable[[T], Sequence[object]],
    page: int,
    turn: Sequence[object],
) -> tuple[Markdown, list[list[Button]]]:
    """One page of a numbered list. The arrows press `turn` with another page's number."""
    pages = max(1, -(-len(items) // PAGE))
    page %= pages
    text, rows = numbered(items[page * PAGE : (page + 1) * PAGE], label, press, page * PAGE + 1)
    turns = {"◀": page - 1, "▶": page + 1}
    if arrows := [button(arrow, *map(str, turn), str(to)) for arrow, to in turns.items() if 0 <= to < pages]:
        return lines([text, words("list.page", page=page + 1, pages=pages)]), [*rows, arrows]
    return text, rows
