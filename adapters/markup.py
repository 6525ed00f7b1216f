"""The Markdown of replies: laying it out as chat text, and keeping other people's words out of it."""

import html
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token

AFTER_SCHEME = r"://[^\s\\*`<>\[\]|~]*[^\s\\*`<>\[\]|~_]"
_SPECIAL = re.compile(
    rf"""
      (?P<url>https?{AFTER_SCHEME})
    | (?P<indent>(?:\A|(?<![^\r\n])[ \t]*+(?:\r\n?+|\n)) (?=[ ]{{4}}|[ ]*\t) [ \t] (?=[ \t]*+[^\r\n]))
    | [\\*`\[\]<|] | &(?=\#?\w+;)
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])
    | ~(?=~) | (?<=~)~
    | (?<![^\r\n])[ \t]*+
      (?: > | (?:[-+]|[0-9]{{1,9}}[.)])(?!\S) | \#(?=\#{{0,5}}(?!\S)) | -(?=\#[ ]) | [-=:](?=[-=: \t]*+(?![^\r\n])) )
    """,
    re.VERBOSE,
)
_MAYBE_MARKUP = re.compile(r"[\\*_`\[<|~&\r\0]|^(?:[-+=:>#\t ]|[0-9]+[.)])", re.MULTILINE)
_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_PHONE_WIDTH = 40
"""Characters of code that fit across a phone. A wider table would wrap, so it becomes a list."""
_TAGS = {"bold": "b", "italic": "i", "strikethrough": "s", "code": "code", "pre": "pre", "quote": "blockquote"}

Cell = Sequence["Token"]


@dataclass(frozen=True)
class Mark:
    """A stretch that is `bold`, `italic`, `strikethrough`, `code`, `pre`, a `heading`, `quote`, `link` or `image`."""

    kind: str
    start: int
    end: int
    detail: str = ""
    """An address, or a code block's language."""


def escape(text: str) -> str:
    """Markdown that shows `text` exactly as written, on every platform."""

    def guard(match: re.Match[str]) -> str:
        before, last = match[0][:-1], match[0][-1]
        # An indent would begin a code block, and no backslash escapes a space.
        return match["url"] or (f"{before}&#{ord(last)};" if match["indent"] else f"{before}\\{last}")

    return _SPECIAL.sub(guard, text)


@lru_cache(maxsize=512)
def parse(markdown: str, *, spell_links: bool = False) -> tuple[str, tuple[Mark, ...]]:
    """The text that a reader sees, and its marks, outermost first. `spell_links` writes each address out."""
    return Writer(spell_links=spell_links).write(markdown)


def plain(markdown: str) -> str:
    """The text without its markup. A link becomes `label (address)`."""
    return parse(markdown, spell_links=True)[0]


def as_html(text: str, marks: Sequence[Mark]) -> str:
    """Safe to put in a page, where its line breaks must be shown. An image is a link, so nothing is loaded."""
    tags: list[tuple[int, int, int, str]] = []
    for order, mark in enumerate(marks):
        linked = mark.kind in ("link", "image") and mark.detail.lower().startswith("http")
        name = "a" if linked else _TAGS.get(mark.kind, "b")
        opening = f'a href="{html.escape(mark.detail)}" rel="noreferrer"' if linked else name
        tags += [(mark.start, 1, order, f"<{opening}>"), (mark.end, 0, -order, f"</{name}>")]
    pieces, read = [], 0
    for place, _, _, tag in sorted(tags):
        pieces += [html.escape(text[read:place]), tag]
        read = place
    return "".join(pieces) + html.escape(text[read:])


@dataclass
class _Margin:
    """What a list item or a quote puts before its first line, and before the others."""

    first: str
    rest: str
    quote: bool = False
    begun: bool = False


class Writer:
    """Lays one document out as text with marks. A platform overrides the parts that it can show in a better way."""

    def __init__(self, *, spell_links: bool = False) -> None:
        self._spell_links = spell_links
        self._pieces: list[str] = []
        self._length = 0
        self._marks: list[Mark] = []
        self._open: list[int] = []
        """Places in `_marks` of those that have not ended."""
        self._margins: list[_Margin] = []
        self._lines: list[str] = []
        self._next_line = 0

    def write(self, markdown: str) -> tuple[str, tuple[Mark, ...]]:
        if not _MAYBE_MARKUP.search(markdown):
            return markdown, ()
        from adapters.markdown import PARSER

        found: dict[str, list[str]] = {}
        tokens = PARSER.parse(markdown, found)
        self._lines = found["lines"]
        self._blocks(iter(tokens))
        if not "".join(self._pieces).strip(" \t\n"):  # A lone `#` or `>` is better shown than lost.
            return markdown, ()
        self._go_to(len(self._lines))
        return "".join(self._pieces), tuple(mark for mark in self._marks if mark.start < mark.end)

    def words(self, text: str) -> None:
        self.put(text)

    def literal(self, text: str) -> None:
        """Characters that their author escaped."""
        self.put(text)

    def begin(self, kind: str, detail: str = "") -> None:
        self._open.append(len(self._marks))
        self._marks.append(Mark(kind, self._length, self._length, detail))

    def end(self) -> None:
        place = self._open.pop()
        self._marks[place] = replace(self._marks[place], end=self._length)

    def code(self, text: str) -> None:
        with self.marked("code"):
            self.put(text)

    def code_block(self, text: str, language: str) -> None:
        with self.marked("pre", language):
            self.put(text, indented=False)

    def heading(self, level: int, title: Cell) -> None:
        with self.marked("heading"):
            self.inline(title)

    def link(self, kind: str, address: str, label: Cell) -> None:
        with self.marked(kind, address):
            self.inline(label)
        if self._spell_links and address.lower().startswith("http") and words_in(label) != address:
            self.put(f" ({address})")

    def address(self, address: str) -> None:
        """One that was written between angle brackets."""
        self.put(address)

    def bullet(self, written: str, depth: int) -> str:
        return written

    def quote_margin(self, depth: int) -> str:
        return "> "

    def put(self, text: str, *, indented: bool = True) -> None:
        if self._margins and "\n" in text:
            text = text.replace("\n", "\n" + "".join(m.rest for m in self._margins if indented or m.quote))
        self._pieces.append(text)
        self._length += len(text)

    def inside(self, *kinds: str) -> bool:
        return any(self._marks[place].kind in kinds for place in self._open)

    @contextmanager
    def marked(self, kind: str, detail: str = "") -> Iterator[None]:
        self.begin(kind, detail)
        yield
        self.end()

    def inline(self, children: Cell) -> None:
        tokens, repeats = iter(children), dict.fromkeys(_STYLES, 0)
        for token in tokens:
            if token.tag in _STYLES:
                # Bold within bold is no bolder.
                repeats[token.tag] += token.nesting
                if token.nesting == repeats[token.tag] == 1:
                    self.begin(_STYLES[token.tag])
                elif not repeats[token.tag]:
                    self.end()
            elif token.type == "link_open":
                label = list(_until(tokens, "link_close"))
                if token.markup == "autolink":
                    self.address(words_in(label))
                else:
                    self._link("link", str(token.attrs["href"]), label)
            elif token.type == "image":
                self._link("image", str(token.attrs["src"]), token.children or ())
            elif token.type == "code_inline":
                self.code(token.content)
            elif token.type == "hardbreak":
                # After a space, the backslash carries a shell command on to the next line.
                if self._pieces and self._pieces[-1].endswith(" "):
                    self.literal("\\")
                self.put("\n")
            elif token.content:
                {"text_special": self.literal, "address": self.put}.get(token.type, self.words)(token.content)

    def _link(self, kind: str, address: str, label: Cell) -> None:
        scheme, _, rest = address.partition(":")
        if scheme.lower() in ("http", "https", "tg") and rest and not self.inside("link", "image"):
            if words_in(label).strip():
                self.link(kind, address, label)
            else:
                self.put(address)
            return
        # An address within a site leads nowhere from a chat, and a chat makes an email address a link by itself.
        self.inline(label)
        if scheme.lower() == "mailto" and rest != words_in(label):
            self.words(f" ({rest})")

    def _blocks(self, tokens: Iterator["Token"]) -> None:
        lists: list[list[str]] = []
        """The numbers written so far in each open list."""
        for token in tokens:
            if token.type in ("bullet_list_open", "ordered_list_open"):
                lists.append([])
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                lists.pop()
            elif token.type == "list_item_open" and token.map:
                self._go_to(token.map[0])
                marker = _number(token, lists[-1]) if token.info else self.bullet(token.markup, len(lists) - 1)
                self._margins.append(_Margin(f"{marker} ", " " * (len(marker) + 1)))
            elif token.type == "blockquote_open" and token.map:
                self._go_to(token.map[0])
                margin = self.quote_margin(sum(margin.quote for margin in self._margins))
                self._margins.append(_Margin(margin, margin, quote=True))
            elif token.type in ("list_item_close", "blockquote_close"):
                self._close(token)
            elif token.map:
                self._leaf(token, token.map, tokens)

    def _leaf(self, token: "Token", lines: Sequence[int], tokens: Iterator["Token"]) -> None:
        self._go_to(lines[0])
        self._begin_line(indented=token.tag != "code")
        if token.type == "paragraph_open":
            self.inline(next(tokens).children or ())
        elif token.type == "heading_open":
            self.heading(int(token.tag[1]), next(tokens).children or ())
        elif token.type == "table_open":
            self._table(_rows(_until(tokens, "table_close")))
        elif token.type == "hr":
            self.put("———")
        elif token.content.strip():
            self.code_block(token.content.strip("\n"), re.split(r"[^\w+#-]", token.info.strip())[0][:30])
        self._next_line = lines[1]

    def _go_to(self, line: int) -> None:
        """Keeps the blank lines that the author left before this one."""
        for number in range(self._next_line, line):
            if not (blank := self._lines[number]).strip(" \t>"):
                margin = "".join(margin.rest for margin in self._margins if margin.quote and margin.begun)
                self._break()
                self._pieces.append(text := margin if self._margins or ">" in blank else blank)
                self._length += len(text)
        self._next_line = max(line, self._next_line)

    def _break(self) -> None:
        if self._pieces:
            self._pieces.append("\n")
            self._length += 1

    def _begin_line(self, *, indented: bool = True) -> None:
        self._break()
        self.put("")
        for margin in self._margins:
            if margin.quote and not margin.begun and not self.inside("quote"):
                self.begin("quote")
            self.put(margin.first if not margin.begun else margin.rest if indented or margin.quote else "")
            margin.begun = True

    def _close(self, token: "Token") -> None:
        margin = self._margins[-1]
        if not margin.begun:  # It is empty, like the answer `42.`
            margin.first = token.markup if margin.quote or token.markup in "-*" else margin.first.rstrip()
            self._begin_line()
            self._next_line += 1
        self._margins.pop()
        if margin.quote and not any(outer.quote for outer in self._margins):
            self.end()

    def _table(self, rows: Sequence[Sequence[Cell]]) -> None:
        from rich.cells import cell_len, set_cell_size

        texts = [[words_in(cell) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
        needs_markup = any(t.tag in ("a", "img") or "\n" in t.content for row in rows for cell in row for t in cell)
        if len(rows) > 1 and (needs_markup or sum(widths) + 2 * (len(widths) - 1) > _PHONE_WIDTH):
            self._records(rows[0], rows[1:])
            return
        texts.insert(1, ["-" * width for width in widths])
        lines = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in texts)
        self.code_block("\n".join(filter(None, lines)), "")

    def _records(self, header: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> None:
        """Each row as a paragraph, with a line for each cell after its column's name."""
        for number, row in enumerate(rows):
            cells = [(words_in(name), cell) for name, cell in zip(header, row, strict=True) if cell]
            for place, (name, cell) in enumerate(cells):
                self.put("\n" if place else "\n\n" if number else "")
                if name:
                    with self.marked("bold"):
                        self.words(f"{name}:")
                    self.put(" ")
                self.inline(cell)


def words_in(tokens: Cell) -> str:
    return "".join(words_in(token.children) if token.children else token.content for token in tokens)


def _until(tokens: Iterator["Token"], closing: str) -> Iterator["Token"]:
    while (token := next(tokens)).type != closing:
        yield token


def _number(item: "Token", earlier: list[str]) -> str:
    """As written, except in a list whose author numbered each item 1 and left the counting to the reader's program."""
    earlier.append(item.info)
    return f"{int(item.info) + len(earlier) - 1 if item.info == earlier[0] and earlier[1:] else item.info}{item.markup}"


def _rows(tokens: Iterator["Token"]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            # It is the only way to break a line in a cell.
            for child in token.children or ():
                if child.type == "text":
                    child.content = re.sub(r" *<br ?/?> *", "\n", child.content)
            rows[-1].append(token.children or ())
    return rows
