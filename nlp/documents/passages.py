"""Cuts a page into passages: pieces of one section that are short enough to search by meaning."""

import posixpath
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from nlp.documents.files import File, published

if TYPE_CHECKING:
    from nlp.formats.pages.sections import Section

# In bytes of UTF-8, which hold about as much meaning in one script as in another.
ENOUGH, MOST = 450, 1300
_FENCE = re.compile(r"[ >]*(?:(?:-|\d+\.) )*(`{3,})[^`]*$")
_LINK = re.compile(
    r"\\.|(?<!`)(`+)[^`].*?(?<!`)\1(?!`)|\[(?P<label>(?:\\.|[^\[\]\\]){0,1000}+)\]\((?P<address>[^()\s]*)\)", re.DOTALL
)
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?])\s+(?![a-z])|(?<=[\d)\"”`*][.!?])\s+(?=[A-Z])|(?<=[。！？।؟])\s*")
_SUMMARY_LEVEL = 7


@dataclass(frozen=True, slots=True)
class Passage:
    page: str
    """Its path inside the folder, or its address."""
    title: str
    """The page's."""
    heading: str
    """The nearest one above it, or else the title."""
    link: str
    """Empty where the page is not known to be on the web."""
    text: str
    """The Markdown of chat."""

    @property
    def key(self) -> str:
        """Short enough for a button, and the same for as long as the passage is."""
        return sha256(f"{self.page} {self.heading} {self.text}".encode()).hexdigest()[:16]

    @property
    def place(self) -> str:
        return self.title if self.heading == self.title else f"{self.title} › {self.heading}"

    def searched(self) -> str:
        return f"{self.place.replace(' › ', ': ')}\n{words_of(self.text)}"


def passages_of(file: File, base_url: str = "") -> list[Passage]:
    """Raises InputError for a file that is broken."""
    from nlp.documents.parsing import parse_file

    page = parse_file(file)
    address = file.address or published(file.name, base_url)
    first = next(iter(page.body.children), None)
    is_titled = (
        first and first.heading and (first.level == 1 or not (page.title or page.body.text or page.body.children[1:]))
    )
    stem = posixpath.splitext(posixpath.basename(unquote(file.name).rstrip("/")))[0]
    title = first.heading if first and is_titled else page.title
    title = _clipped(title or re.sub(r"[-_]+", " ", stem).strip().capitalize())
    passages = []
    for heading, anchor, text in _sections(page.body, title, ""):
        link = address and (f"{address}#{quote(anchor, safe='=')}" if anchor and heading != title else address)
        for piece in _pieces(text):
            if not _only_leads_elsewhere(piece):
                passages.append(Passage(file.name, title, heading, link, _with_full_links(piece, file, base_url)))
    return passages


def words_of(markdown: str) -> str:
    """Without addresses, escapes and bold type."""
    text = _LINK.sub(lambda found: found["label"] or found[0], markdown)
    return re.sub(r"\\(\W|_)|\*\*|`{3,}\w*|`", r"\1", text)


def size(text: str) -> int:
    return len(words_of(text).encode())


def lines_of(markdown: str) -> Iterator[str]:
    """A block of code counts as one line."""
    code: list[str] = []
    fence = ""
    for line in markdown.split("\n"):
        if fence:
            code.append(line)
            if line.strip(" >") == fence:
                yield "\n".join(code)
                fence = ""
        elif opening := _FENCE.match(line):
            code, fence = [line], opening[1]
        else:
            yield line
    if fence:
        yield "\n".join([*code, fence])


def sentences_of(line: str) -> list[str]:
    """They join to the line again. Code and a table's row are never cut, nor is a link or bold type."""
    if "\n" in line or " | " in line:
        return [line]
    masked = re.sub(r"\*\*[^*]{1,500}\*\*", _masked, _LINK.sub(_masked, line))
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(line)]
    return [line[start:end] for start, end in pairwise(ends) if end > start]


def _masked(found: re.Match[str]) -> str:
    return "x" * len(found[0])


def _clipped(heading: str) -> str:
    return " ".join(heading.split())[:200]


def _sections(section: "Section", heading: str, anchor: str) -> Iterator[tuple[str, str, str]]:
    """Each heading with its anchor and its text. A mere label, such as a bold "Note", stays a part of the text."""
    text = section.text
    for child in section.children:
        is_label = child.level > _SUMMARY_LEVEL and not child.heading.endswith(("?", "？"))
        if is_label or not child.heading:
            text += f"\n\n{child.written}\n{child.whole_text()}"
            continue
        yield heading, anchor, text
        text = ""
        slug = re.sub(r"[^\w -]", "", child.heading.lower()).replace(" ", "-")
        own = child.anchor or (slug if child.level < _SUMMARY_LEVEL else anchor)
        yield from _sections(child, _clipped(child.heading), own)
    yield heading, anchor, text


def _pieces(text: str) -> list[str]:
    """A piece ends with the paragraph that reaches `ENOUGH`, and sooner only to keep to `MOST`."""
    pieces, length, header, before = [""], 0, "", ""
    for line in lines_of(text.strip()):
        is_row = " | " in line and "\n" not in line
        header = (header or (line if line.startswith("**") else "")) if is_row else ""
        # A line that ends in a colon belongs to what it announces, and code to the words before it.
        is_tied = before.rstrip("* ").endswith((":", "：")) or "\n" in line
        starts = pieces[-1].endswith("\n\n") and length >= ENOUGH and not is_tied
        for part in _parts(line):
            more = size(part)
            if part.strip() and (starts or (length + more > MOST and length >= ENOUGH / (1 if is_tied else 3))):
                pieces.append(f"{header}\n" if header not in ("", line) else "")
                length, starts = size(pieces[-1]), False
            pieces[-1] += part
            length += more
        pieces[-1] += "\n"
        before = line or before
    if pieces[1:] and length < ENOUGH / 4 and size(pieces[-2]) < MOST and not header:
        pieces[-2:] = [pieces[-2] + pieces[-1]]
    return [textwrap.dedent(piece).strip() for piece in pieces if piece.strip()]


def _parts(line: str) -> Iterator[str]:
    if len(line.encode()) <= MOST or "\n" in line or " | " in line or size(line) <= MOST:
        yield line
        return
    for sentence in sentences_of(line):
        yield from [sentence] if size(sentence) <= MOST else re.findall(r".{1,400}(?:\s+|$)|.{400}", sentence)


def _only_leads_elsewhere(text: str) -> bool:
    """A table of contents has the words of every question, and the answer to none."""
    links = [found for found in _LINK.finditer(text) if found["label"]]
    linked, letters = (len(re.findall(r"\w", words_of(part))) for part in ("".join(x["label"] for x in links), text))
    return not letters or (len(links) >= 3 and linked > 0.8 * letters)


def _with_full_links(text: str, file: File, base_url: str) -> str:
    """A link to a neighbouring file works in chat only where the folder is published. Elsewhere its words remain."""

    def full(found: re.Match[str]) -> str:
        if found["label"] is None or re.match("https?://", found["address"], re.IGNORECASE):
            return found[0]
        path, mark, anchor = found["address"].partition("#")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(file.name), unquote(path))) if path else file.name
        address = "" if file.address or name.startswith(("/", "..")) else published(name, base_url)
        return f"[{found['label']}]({address}{mark}{anchor})" if address else found["label"]

    return _LINK.sub(full, text)
