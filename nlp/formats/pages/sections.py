"""Splits a Markdown, MDX or HTML page into headed sections of chat Markdown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urljoin

from bs4 import Tag

from nlp.faq.decoding import tidy_text
from nlp.faq.html import ChatMarkdown, attribute, bold, parse_html
from nlp.formats.files import check_page_size
from nlp.formats.pages.content import TOGGLE, Title, main_content, titles_in
from nlp.formats.pages.markdown import split_front_matter, to_html
from nlp.formats.pages.wording import ANSWER_MARK, QUESTION_MARK, is_question

BOLD = TOGGLE + 1
"""The level of a line in bold, or of one that starts with "Q:"."""

# Unicode sets these aside for a program's own use. They mark a wrapped line, a title, the end of a title's box,
# and a line of code, which is then never taken for a title.
_WRAP, _TITLE, _END, _CODE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_MARKS = re.compile(f"[{_WRAP}{_TITLE}{_END}{_CODE}]|&#x0*fdd[0-3];?|&#0*6497[6-9];?", re.IGNORECASE)
_HAN = "[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"
_SPECIAL = re.compile(r"(https?://[^\s<>]+)|[*`]|\\(?=[!-/:-@\[-`{-~]|$)|(?<!\w)_|_(?!\w)|~(?=~)|\](?=\()")
_CUSTOM_ID = re.compile(r"\s\{:? ?#([^\s{}]+)[^{}]*\}$")
_ITEM = r"(?P<item>(?:- |\d{1,3}[.)] |> )?)"
_LABELLED_LINE = re.compile(rf"{_ITEM}(?P<rest>\*{{0,2}}{QUESTION_MARK}.*)")
_BOLD_LINE = re.compile(rf"{_ITEM}\*\*(?P<title>(?:[^*]|\\\*){{1,400}}?)\*\*(?P<mark>[?？]?)(?P<rest>.*)")
_QUESTION_END = re.compile(rf"(?:{_WRAP}|(?<=[?？*]) |(?<=？))(?=\*{{0,2}}{ANSWER_MARK})")
_WRAP_BEFORE_A_QUESTION = re.compile(rf"{_WRAP}(?=\*{{0,2}}{QUESTION_MARK}|\*\*[^*\n]{{1,400}}[?？]\*\*{_WRAP})")


@dataclass
class Section:
    heading: str = ""
    """Plain text. It is empty for the whole page, and for text that goes on after a box."""
    level: int = 0
    anchor: str = ""
    text: str = ""
    """What stands before the first of its `children`."""
    children: list["Section"] = field(default_factory=list)
    written: str = ""
    """The heading as Markdown."""

    def walk(self) -> Iterator["Section"]:
        for child in self.children:
            yield child
            yield from child.walk()

    def whole_text(self) -> str:
        parts = (part for section in self.walk() for part in (section.written, section.text))
        return "\n\n".join(filter(None, (self.text, *parts)))


@dataclass(frozen=True)
class Page:
    title: str
    address: str
    body: Section
    json_ld: list[str]


def read_markdown(text: str, name: str, address: str = "", *, keep_lines: bool = False) -> Page:
    """Links are resolved against `address`. Without one they stay relative."""
    check_page_size(len(text), name)
    keys, text = split_front_matter(tidy_text(text), name)
    html = to_html(text, name, keep_lines=keep_lines)
    return _read(f"<body>{html}", name, address, str(keys.get("title", "")))


def read_html(html: str, name: str, address: str = "") -> Page:
    """A saved page may tell its own address."""
    check_page_size(len(html), name)
    return _read(tidy_text(html), name, address)


def _read(html: str, name: str, address: str, title: str = "") -> Page:
    soup = parse_html(_MARKS.sub(" ", html.replace("\u200b", "")), name)
    if head := soup.head:
        title = head.title.text if head.title else title
        canonical = head.find("link", rel="canonical")
        address = address or (attribute(canonical, "href") if canonical else "")
        address = _resolved(attribute(head.base, "href"), address) if head.base else address
    address = address if re.match("https?://", address, re.IGNORECASE) else ""
    json_ld = [str(script.string) for script in soup.find_all("script", type="application/ld+json") if script.string]
    content = main_content(soup)
    titles = titles_in(content)
    for boxed in titles:  # its mark must start a line, whatever list, table or link the title stands in
        for cell in _cells_of(boxed.element):
            cell.name = "div"
        for parent in boxed.element.parents:
            parent.name = "div"
    for cell in content.find_all("td"):
        if cell.find_all(("p", "li"), limit=2)[1:]:  # a table that only lays out the page
            cell.name = "div"
    converter = _Converter(address, titles)
    markdown = _WRAP_BEFORE_A_QUESTION.sub("\n", converter.convert_soup(content))
    return Page(title.strip(), address, _outline(markdown, converter.sections), json_ld)


def _cells_of(title: Tag) -> list[Tag]:
    return title.find_next_siblings("td") if title.name == "td" else title.find_all("td")


class _Converter(ChatMarkdown):
    """Writes a mark in place of each title, with its number in `sections`."""

    def __init__(self, address: str, titles: list[Title]) -> None:
        super().__init__()
        self.sections: list[tuple[Section, bool]] = []
        self._address = address
        self._titles = {id(title.element): title for title in titles}
        self._boxes = {id(title.box) for title in titles if title.box}

    def process_tag(self, node: Tag, parent_tags: set[str] | None = None) -> str:
        if title := self._titles.get(id(node)):
            node.name = "span"
        text: str = super().process_tag(node, parent_tags)  # type: ignore[misc]
        if title:
            return self._mark(title, text)
        if (
            node.name == "button"
            and not {"_inline", "summary"} & (parent_tags or set())
            and not node.get("aria-controls")
        ):
            return text if any(id(parent) in self._titles for parent in node.parents) else ""
        if "admonition-title" in attribute(node, "class") or node.name in ("summary", "dt"):
            return f"\n\n{bold(text)}\n\n"
        return f"{text}\n\n{_END}\n\n" if id(node) in self._boxes else text

    def _mark(self, title: Title, markdown: str) -> str:
        markdown = " ".join(_unwrapped(markdown).split())
        custom = _CUSTOM_ID.search(markdown)
        anchor = custom[1] if custom else attribute(title.element, "id") or attribute(title.element, "name")
        markdown = _CUSTOM_ID.sub("", markdown)
        markdown = re.sub(r"(?<=[?？]) ?[-+−×›▼▾⌄]+$", "", markdown)  # the sign that folds it out
        self.sections.append((Section(_plain(markdown), title.level, anchor, written=bold(markdown)), bool(title.box)))
        return f"\n\n{_TITLE}{len(self.sections) - 1}\n\n"

    def process_text(self, el: Tag, parent_tags: set[str] | None = None) -> str:
        text: str = super().process_text(el, parent_tags)  # type: ignore[misc]
        if "pre" in (parent_tags or ()):
            return text
        if "_noformat" in (parent_tags or ()):
            return text.replace("\n", " ")
        text = text.replace("\xa0", " ")
        if getattr(el.previous_sibling, "name", "") == "br":
            text = text.lstrip()
        return text.replace("\n", _WRAP if el.parent and el.parent.name not in ("a", "b", "strong", "em", "i") else " ")

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = _SPECIAL.sub(lambda special: special[1] or f"\\{special[0]}", text)
        return re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", text) if "a" in parent_tags else text

    def link(self, label: str, address: str) -> str:
        if scheme := re.match(r"(?!https?:)([a-z][a-z+.-]*):([^?]*)", address, re.IGNORECASE):
            is_contact = scheme[1].lower() in ("mailto", "tel") and scheme[2] not in label.replace("\\", "")
            return f"{label} ({scheme[2]})" if is_contact else label
        if address and not address.startswith("www."):
            address = _resolved(address, self._address)
        link = super().link("", address)
        if link.startswith(("http://", "https://")) and label in ("", address):
            return f"<{link}>"  # or the words after it would become a part of it
        return f"[{label or link}]({link})" if link else label

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label, address = self.escape(" ".join(attribute(el, "alt").split()), {"a"}), attribute(el, "src")
        if "a" in parent_tags or "emoji" in attribute(el, "class"):
            return label or address.rpartition("/")[2][:40]
        return self.link(label or address.rpartition("/")[2][:40], attribute(el, "data-src") or address)

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return re.sub(r"(?m)^(?=.)", _CODE, super().convert_pre(el, text, parent_tags))

    def convert_iframe(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{self.link('', attribute(el, 'src'))}\n\n"


def _resolved(link: str, address: str) -> str:
    try:
        return urljoin(address or ("https:" if link.startswith("//") else ""), link)
    except ValueError:
        return link


def _outline(markdown: str, titled: list[tuple[Section, bool]]) -> Section:
    page = Section()
    path = [(page, True)]  # the open sections, each with whether only the end of its box closes it
    for section, boxed, text in _parts(markdown, titled):
        if section is None:
            while path[1:] and not path.pop()[1]:
                pass
            section = Section(level=TOGGLE)
            if not text:
                continue
        elif section.level:
            while not path[-1][1] and path[-1][0].level >= section.level:
                path.pop()
        else:
            page.text = text
            continue
        section.text = text
        path[-1][0].children.append(section)
        if section.heading or boxed:
            path.append((section, boxed))
    return page


def _parts(markdown: str, titled: list[tuple[Section, bool]]) -> Iterator[tuple[Section | None, bool, str]]:
    """Each title with the text below it. None stands for the end of a box."""
    section: Section | None = Section()
    boxed, indent = False, ""
    lines: list[str] = []
    for line in markdown.split("\n"):
        line = line.strip(_WRAP)
        if line.startswith((_TITLE, _END)):
            yield section, boxed, _text(lines)
            section, boxed = titled[int(line[1:])] if line[0] == _TITLE else (None, False)
            lines, indent = [], ""
            continue
        if found := _title_in(line):
            yield section, boxed, _text(lines)
            section, item, rest = found
            boxed, lines, indent = False, [rest], item if item == "> " else " " * len(item)
            continue
        lines.append("" if line == indent.strip() else line.removeprefix(indent))
    yield section, boxed, _text(lines)


def _title_in(line: str) -> tuple[Section, str, str] | None:
    """A title that is only a line's wording or its bold type, with the list marker before it and the text after it."""
    if found := _LABELLED_LINE.match(line):
        rest = found["rest"]
        end = _QUESTION_END.search(rest) or re.search(
            rf"(?:(?<=[?？])|(?<=\w\*\*)|(?<=[?？]\*\*)){_WRAP}|(?<=[?？]\*\*) ", rest
        )
        title, rest = (rest[: end.start()], rest[end.end() :]) if end else (rest, "")
        title = _unwrapped(title)
        return Section(_plain(title), BOLD, written=found["item"] + title), found["item"], rest
    if (found := _BOLD_LINE.match(line)) and not re.match(ANSWER_MARK, found["title"]):
        title, rest = _unwrapped(found["title"]) + found["mark"], found["rest"]
        alone = not rest.strip() or rest.startswith(_WRAP)
        if title.endswith(("?", "？")) or (alone and (is_question(title) or not (found["item"] or rest))):
            return (
                Section(_plain(title), BOLD, written=f"{found['item']}**{title}**"),
                found["item"],
                rest.lstrip(f" {_WRAP}"),
            )
    return None


def _text(lines: list[str]) -> str:
    return _unwrapped("\n".join(lines)).strip()


def _unwrapped(markdown: str) -> str:
    """Chat shows every line break, so those that only wrap the source go. Chinese has no space in their place."""
    markdown = re.sub(rf"(?<={_HAN}){_WRAP}(?={_HAN})|(?m:^{_WRAP}|{_WRAP}$)", "", markdown)
    return re.sub(f" ?{_WRAP}+ ?", " ", markdown).replace(_CODE, "")


def _plain(markdown: str) -> str:
    def unmarked(found: re.Match[str]) -> str:
        return found["escaped"] or (found["code"] or "").strip() or _plain(found["label"] or "")

    markup = r"\\(?P<escaped>\W|_)|(`+)(?P<code>.+?)\2|\[(?P<label>(?:\\.|[^\[\]\\])*+)\]\([^()]*\)|\*+|~~"
    return re.sub(markup, unmarked, markdown).strip(" ¶🔗")
