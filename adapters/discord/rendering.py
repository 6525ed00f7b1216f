"""A reply in Discord's own Markdown, which has headings, lists and quotes, but no tables or images."""

import re
from functools import lru_cache

from adapters.base import Reply, well_formed
from adapters.markup import Cell, Writer, as_html, parse, words_in
from adapters.splitting import stretches

LIMIT = 2000
_LONGEST_BLOCK = LIMIT - 50
"""Leaves room for the fences and a language."""
_MARKERS = {"bold": "**", "italic": "*", "strikethrough": "~~"}
# Discord's own markup passes through: <#channel>, <:emoji:1>, ||spoiler|| and -# small print.
_WOULD_BE_MARKUP = re.compile(r"<a?:\w+:[0-9]+>|([\\*`]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|~(?=~)|(?<=~)~)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class _Writer(Writer):
    """Its marks tell what a cut between two messages would break."""

    def __init__(self) -> None:
        super().__init__()
        self._closers: list[str] = []

    def words(self, text: str) -> None:
        self.put(_WOULD_BE_MARKUP.sub(lambda match: f"\\{match[1]}" if match[1] else match[0], text))

    def literal(self, text: str) -> None:
        self.put(_PUNCTUATION.sub(r"\\\g<0>", text))

    def begin(self, kind: str, detail: str = "") -> None:
        marker = "" if self.inside(kind) else _MARKERS.get(kind, "")
        super().begin(kind, detail)
        self._closers.append(marker)
        self.put(marker)

    def end(self) -> None:
        self.put(self._closers.pop())
        super().end()

    def code(self, text: str) -> None:
        text = text.replace("``", "`\u200b`")
        super().code(f"`` {text} ``" if "`" in text else f"`{text}`")

    def code_block(self, text: str, language: str) -> None:
        """One that fits no message is closed and opened again."""
        text = text.replace("```", "`\u200b``")
        for start, end in stretches(text, _LONGEST_BLOCK):
            self.put("\n" if start else "", indented=False)
            super().code_block(f"```{language}\n" + text[start:end].removesuffix("\n") + "\n```", language)

    def heading(self, level: int, title: Cell) -> None:
        if not title:
            return
        # Discord has three levels, and a heading has one line.
        fits = level <= 3 and "\n" not in words_in(title)
        with self.marked("heading" if fits else "bold"):
            self.put(f"{'#' * level} " if fits else "")
            self.inline(title)

    def link(self, kind: str, address: str, label: Cell) -> None:
        """Discord shows the picture that a link leads to. It refuses a label that is itself an address."""
        with self.marked(kind):
            if address.lower().startswith("tg:"):
                self.inline(label)
            elif "://" in words_in(label):
                self.put(address)
            else:
                self.put("[")
                self.inline(label)
                self.put(f"]({address.replace('(', '%28').replace(')', '%29')})")

    def address(self, address: str) -> None:
        self.put(f"<{address}>")

    def bullet(self, written: str, depth: int) -> str:
        return "-" if depth else written

    def quote_margin(self, depth: int) -> str:
        return "│ " if depth else "> "


def render(reply: Reply) -> list[str]:
    """The content of each message that carries a reply."""
    pings = f"<@&{reply.ping_role}> " if reply.ping_role else ""
    pings += f"<@{reply.ping_person.id}> " if reply.ping_person else ""
    return list(_parts(reply.text, pings))


def preview(markdown: str) -> list[str]:
    """Each message that Discord would show for an answer, as HTML."""
    return [as_html(*parse(part)) for part in render(Reply(markdown))]


@lru_cache(maxsize=512)
def _parts(markdown: str, pings: str) -> tuple[str, ...]:
    text, marks = _Writer().write(well_formed(markdown))
    if pings and not text[:1].isalpha():  # A heading, a list or a quote works only at the start of a line.
        pings = f"{pings.strip()}\n"
    text = pings + text
    whole = [(mark.start + len(pings), mark.end + len(pings)) for mark in marks]
    whole += [match.span() for match in re.finditer(r"\\.", text)]
    return tuple(text[start:end] for start, end in stretches(text, LIMIT, whole))
