"""Reads a file of any kind that Myna knows as a page of headed sections. Slow to import."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from nlp import InputError
from nlp.documents.files import File
from nlp.faq.decoding import decode, tidy_text
from nlp.formats.files import MAX_PAGE_BYTES, check_page_size
from nlp.formats.pages.sections import Page, read_html, read_markdown

MAX_PDF_PAGES = 5000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # as pasted from a terminal
_ITEM = re.compile(r"\s*(?:[-*+•◦▪]|\d{1,3}[.)])\s")
_TEXT_HEADING = re.compile(r"#{1,6} (.{1,200})\n?|(.{1,200})\n[=~-]{3,}[ \t]*(?:\n|$)")
_FULL_LINE_BYTES = 55
_HEADING_SIZE = 1.12
"""Of the size of the running text."""
_PARAGRAPH_GAP = 1.2
"""Of the usual distance between lines."""


def parse_file(file: File) -> Page:
    """Raises InputError for a file that is broken."""
    if file.kind == "pdf":
        return read_html(_pdf_as_html(file.data, file.name), file.name, file.address)
    check_page_size(len(file.data), file.name)
    text = _COLOUR.sub("", tidy_text(file.text or decode(file.data, file.name)))
    if len(re.findall("[\x01-\x08\x0e-\x1a]", text)) > len(text) / 100:
        raise InputError(f"{file.name} is not text that Myna can read. Save it as UTF-8.")
    if file.kind == "markdown":
        return read_markdown(text, file.name, file.address)
    if file.kind == "rst":
        from nlp.documents.restructured import rst_as_html

        text = rst_as_html(text, file.name)
    elif file.kind == "text":
        text = _text_as_html(text)
    return read_html(text, file.name, file.address)


def _text_as_html(text: str) -> str:
    parts = []
    for block in re.split(r"\n\s*\n", text):
        if heading := _TEXT_HEADING.match(block):
            parts.append(f"<h2>{html.escape(heading[1] or heading[2])}</h2>")
        parts.append(_paragraph(block[heading.end() if heading else 0 :].splitlines()))
    return f"<body>{''.join(parts)}"


def _paragraph(lines: list[str]) -> str:
    """A break stays, unless it only wraps a full line."""
    ends = [
        "\n" if len(line.encode()) >= _FULL_LINE_BYTES and not _ITEM.match(following) else "<br>"
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    ]
    return f"<p>{''.join(html.escape(line.strip()) + end for line, end in zip(lines, ends, strict=True))}</p>"


@dataclass(frozen=True)
class _Line:
    page: int
    text: str
    size: float
    drop: float
    """How far it stands below the line before."""


def _pdf_as_html(data: bytes, name: str) -> str:
    """A PDF has only lines. Larger type makes a heading, and a wider gap a paragraph."""
    lines = _without_margins(_pdf_lines(data, name))
    if not lines:
        raise InputError(f"{name} holds no text. If it is a scan, run text recognition (OCR) on it first.")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    usual_size = sizes.most_common(1)[0][0]
    usual_drop = Counter(round(line.drop) for line in lines if line.size == usual_size).most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > usual_size * _HEADING_SIZE), reverse=True)
    parts = []
    for size, same in groupby(lines, lambda line: line.size if line.size in larger else 0):
        blocks: list[list[_Line]] = []
        for line in same:
            if not blocks or line.drop > max(usual_drop, size * 1.3) * _PARAGRAPH_GAP:
                blocks.append([])
            blocks[-1].append(line)
        for block in blocks:
            texts = [line.text for line in block]
            if size and len(texts) <= 3:
                tag = f"h{min(larger.index(size) + 1, 6)}"
                parts.append(f'<{tag} id="page={block[0].page}">{html.escape(" ".join(texts))}</{tag}>')
            else:
                parts.append(_paragraph(texts))
    return f"<body>{''.join(parts)}"


def _pdf_lines(data: bytes, name: str) -> list[_Line]:
    import pypdfium2

    lines, length = [], 0
    try:
        with pypdfium2.PdfDocument(data) as document:
            if len(document) > MAX_PDF_PAGES:
                raise InputError(f"{name} has more than the limit of {MAX_PDF_PAGES:,} pages.")
            for number, page in enumerate(document, 1):
                text, above = page.get_textpage(), 0.0
                for line in re.finditer(r"\S[^\r\n]*", text.get_text_range()):
                    first = pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(text, line.start())
                    _, bottom, _, top = text.get_charbox(max(first, 0), loose=True)
                    # PDFium marks a hyphen at the end of a line, and joins the two halves.
                    words = re.sub("[\x02\ufffe]", "", line[0]).strip()
                    lines.append(_Line(number, words, round(top - bottom), above - bottom))
                    above, length = bottom, length + len(words)
                page.close()
                if length > MAX_PAGE_BYTES:
                    check_page_size(length, f"The text of {name}")
    except pypdfium2.PdfiumError:
        raise InputError(f"{name} is damaged or has a password. Save it again, without one.") from None
    return lines


def _without_margins(lines: list[_Line]) -> list[_Line]:
    """Drops running heads and page numbers: a first or last line that most pages share, but for its digits."""
    pages = [list(page) for _, page in groupby(lines, lambda line: line.page)]
    edges = {line: (re.sub(r"\d+", "", line.text), line.size) for page in pages for line in (page[0], page[-1])}
    counts = Counter(edges.values())
    return [line for line in lines if line not in edges or counts[edges[line]] <= max(2, len(pages) / 2)]
