"""Finds a page's own content in its HTML, and the elements that head a part of it."""

import re
from collections import Counter
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag

from nlp.faq.html import attribute

TOGGLE = 7
"""The level, below HTML's six, of a `<summary>`, a defined term and an accordion's title."""

_LEVELS = {f"h{level}": level for level in range(1, TOGGLE)}
_NOT_CONTENT = {
    "head",
    "script",
    "style",
    "template",
    "noscript",
    "svg",
    "nav",
    "footer",
    "dialog",
    "select",
    "textarea",
}
_NOT_CONTENT_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}
_NOT_CONTENT_NAMES = re.compile(
    r"(?:^| )(?:(?:site-|page-|md-|sphinx)?(?:footer|sidebar|navbar|menu|breadcrumbs?|pagination|toc)|site-header"
    r"|table-of-contents|ez-toc-container|theme-doc-toc-\w+|comments(?:-area)?|cookie-[\w-]+|sharedaddy|md-source-file"
    r"|headerlink|hash-link|header-anchor|linenos|sr-only|visually-hidden|screen-reader-text|mw-editsection"
    r"|material-(?:icons|symbols)[\w-]*|(?:accordion|toggle|faq)[_-]+icon)(?: |$)"
)
_TO_THE_TOP = re.compile(
    r"\W*(?:(?:(?:go )?back|return|go) to (?:the )?)?(?:top|toc|contents|맨 ?위로|[返回到]+(?:顶部|目录))\W*", re.I
)
_TOGGLE_CLASS = re.compile(
    r"(?:(?:accordion|toggle|faq|collaps|spoiler|panel|elementor-tab)\S*?(?:title|header|heading|button|trigger|toggle|-q)"
    r"|question)(?: |$)",
    re.IGNORECASE,
)
_MAX_TITLE_LENGTH = 400


@dataclass(frozen=True)
class Title:
    element: Tag
    level: int
    box: Tag | None = None
    """The element that holds this title with its text. Without one, the text runs to the next title."""


def main_content(soup: BeautifulSoup) -> Tag:
    """Without menus, footers and permalinks. Hidden elements stay, since a closed accordion hides its answers."""
    elements = soup.find_all(True)
    mains = [tag for tag in elements if tag.name == "main" or tag.get("role") == "main"]
    readmes = [tag for tag in elements if tag.name == "article" and "markdown-body" in attribute(tag, "class")]
    content = readmes[0] if len(readmes) == 1 else max(mains, key=lambda tag: len(tag.text)) if mains else soup
    for element in content.find_all(True) if content is not soup else elements:
        if not element.decomposed and _is_furniture(element):
            element.clear(decompose=True)
            element.name, element.attrs = "span", {}
    return content


def _is_furniture(element: Tag) -> bool:
    classes = attribute(element, "class")
    if element.name in _NOT_CONTENT or element.get("role") in _NOT_CONTENT_ROLES:
        return True
    if element.name == "aside":
        return not re.search("admonition|note|tip|warning|callout|starlight", classes)
    if element.name == "header":
        return bool(element.parent and element.parent.name == "body" and not element.h1)
    if element.name == "a" and attribute(element, "href").startswith("#"):
        return not re.search(r"\w", element.text) or bool(_TO_THE_TOP.fullmatch(element.text))
    # A heading's or a section's id is made of its words, which may well be "comments" or "menu".
    names = f"{classes} {attribute(element, 'id')}" if element.name == "div" and "section" not in classes else classes
    return element.name not in ("html", "body") and bool(_NOT_CONTENT_NAMES.search(names))


def titles_in(content: Tag) -> list[Title]:
    elements = content.find_all(True)
    candidates = [tag for tag in elements if tag.name in _LEVELS or _is_toggle(tag)]
    # An accordion's title is often several elements in one another. A heading among them counts, or else the innermost.
    headings = {id(tag) for tag in candidates if tag.name in _LEVELS or tag.name in ("summary", "dt")}
    candidates = [tag for tag in candidates if headings.isdisjoint(map(id, tag.parents)) and tag.text.strip()]
    wrappers = {id(parent) for tag in candidates for parent in tag.parents}
    titles = [tag for tag in candidates if id(tag) not in wrappers and _starts_its_item(tag)]
    toggles = Counter(id(parent) for tag in titles if _opens_a_box(tag) for parent in tag.parents)
    return [Title(tag, _LEVELS.get(tag.name, TOGGLE), _box(tag, toggles)) for tag in titles]


def _is_toggle(element: Tag) -> bool:
    if element.name in ("summary", "dt"):
        return True
    if "name" in attribute(element, "itemprop").split():
        item = element.find_parent(itemtype=True)
        return bool(item and attribute(item, "itemtype").endswith("/Question"))
    if element.name == "td":
        return element.text.strip().endswith(("?", "？")) and not element.find_previous_sibling("td")
    if element.name == "button" and element.text.strip().endswith(("?", "？")):
        return True
    classes = attribute(element, "class")
    if "admonition-title" in classes:
        return element.text.strip().endswith(("?", "？")) or "question" in attribute(element.parent or element, "class")
    opens = element.has_attr("aria-expanded") or "collapse" in (
        element.get("data-toggle"),
        element.get("data-bs-toggle"),
    )
    return bool(opens or _TOGGLE_CLASS.search(classes)) and len(element.text.strip()) <= _MAX_TITLE_LENGTH


def _opens_a_box(title: Tag) -> bool:
    if title.name not in _LEVELS:
        return title.name != "dt"
    return any(map(_is_toggle, (title, title.parent or title, *title.find_all(True))))


def _box(title: Tag, toggles: Counter[int]) -> Tag | None:
    if not _opens_a_box(title):
        return None
    length = len(title.text.strip()) + 1  # a plus sign may stand beside it
    for parent in title.parents:
        if title.name == "summary" and parent.name == "details":
            return parent
        if toggles[id(parent)] > 1:
            return None
        if len(parent.text.strip()) > length:
            return parent if title.name not in ("h1", "h2") or title.button else None
    return None


def _starts_its_item(title: Tag) -> bool:
    """A title in the middle of a list's item or of a quote is a part of that text."""
    item = next((parent for parent in title.parents if parent.name in ("li", "blockquote")), None)
    return item is None or next(item.stripped_strings) == next(title.stripped_strings)
