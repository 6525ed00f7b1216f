"""What the bot says from the documents: a quote when a passage clearly fits, and otherwise pages that may."""

from collections.abc import Sequence

from adapters.base import Button
from adapters.markup import escape
from bot.buttons import button
from bot.documents.library import Library
from bot.i18n import Markdown, Words, lines, paragraphs, shorten
from nlp.documents.passages import Passage

_PAGE = "📄"


def quote(library: Library, question: str, passage: Passage, words: Words) -> Markdown:
    return paragraphs(words("documents.quote", place=_citation(passage)), library.excerpt(question, passage))


def offer(pages: Sequence[Passage], words: Words) -> Markdown:
    listed = (f"{_PAGE} **{number}** · {_citation(page)}" for number, page in enumerate(pages, 1))
    return lines([words("documents.offer"), *listed]) if pages else Markdown()


def page_buttons(pages: Sequence[Passage], message_id: int | None) -> list[list[Button]]:
    """Each quotes its page, for a folder's pages may have no address."""
    row = [button(f"{_PAGE} {number}", "passage", message_id, page.key) for number, page in enumerate(pages, 1)]
    return [row] if row and message_id else []


def _citation(passage: Passage) -> Markdown:
    """The page and heading, with a link, or else with the file's name."""
    place = escape(shorten(passage.place, 140))
    if not passage.link or len(passage.link) > 300:
        return Markdown(f"{place} ({escape(shorten(passage.page, 80))})")
    return Markdown(f"[{place}]({passage.link.replace('(', '%28').replace(')', '%29')})")
