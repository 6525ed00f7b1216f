"""HTML to the Markdown of chat, which has no headings, tables or pictures. Slow to import."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from nlp import InputError

MAX_NESTING = 150
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-(?!default|none|text|plain)([\w+#]{1,30})")


def parse_html(html: str, name: str) -> BeautifulSoup:
    soup = BeautifulSoup(f"<!doctype html>{html}", "lxml")
    level: list[Tag] = [soup]
    for _ in range(MAX_NESTING + 1):
        level = [child for parent in level for child in parent.contents if isinstance(child, Tag)]
    if level:
        raise InputError(f"{name} is nested deeper than the limit of {MAX_NESTING} levels.")
    return soup


def attribute(element: Tag, name: str) -> str:
    value = element.get(name) or ""
    return value.strip() if isinstance(value, str) else " ".join(value)


class ChatMarkdown(MarkdownConverter):
    """Takes the text between the tags as Markdown already."""

    def __init__(self) -> None:
        super().__init__()
        self._last_numbers: dict[int, int] = {}

    def escape(self, text: str, parent_tags: set[str]) -> str:
        return text

    def link(self, label: str, address: str) -> str:
        address = f"https://{address}" if address.startswith("www.") else address
        address = re.sub(r"[\s()<>]", lambda unsafe: "".join(f"%{byte:02X}" for byte in unsafe[0].encode()), address)
        return f"[{label}]({address})" if label and address and label != address else address or label

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return text
        label = text.strip()
        before, after = " " * text.startswith(" "), " " * text.endswith(" ")
        return f"{before}{self.link(label, attribute(el, 'href'))}{after}" if label else text

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f" {self.link('', attribute(el, 'src'))} "

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n"

    def convert_hr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n\n"

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{bold(text)}\n\n"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        for button in el.find_all("button"):
            button.clear()
        for line_end in el.find_all("br"):
            line_end.replace_with("\n")
        for line in el.find_all("div"):  # highlighters wrap each line in one
            line.append("" if line.text.endswith("\n") else "\n")
        code = el.text.strip("\n").rstrip()
        wrapper = el.parent or el
        named = (_LANGUAGE.search(attribute(tag, "class")) for tag in (el.code, el, wrapper, wrapper.parent) if tag)
        language = next((found[1] for found in named if found), "")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code else ""

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n{text.strip()}\n\n" if text.strip() else ""

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The library's own counts all earlier items again for each one."""
        marker = "- "
        if el.parent and el.parent.name == "ol":
            start = attribute(el.parent, "start")[:9]
            number = self._last_numbers.get(id(el.parent), int(start) - 1 if start.isdecimal() else 0) + 1
            self._last_numbers[id(el.parent)] = number
            marker = f"{number}. "
        return marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), text.strip()) + "\n" if text.strip() else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "```" in text:
            return text
        return f"{bold(text) if el.name == 'th' else text.strip()} | "

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text.removeprefix(" | ").removesuffix(" | ") + "\n"

    def convert_tt(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        return self.convert_code(el, text, parent_tags)  # type: ignore[attr-defined]

    def convert_strike(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        return self.convert_del(el, text, parent_tags)  # type: ignore[attr-defined]

    convert_th = convert_td
    convert_dd = convert_details = convert_aside = convert_header = convert_figure = convert_div


def bold(markdown: str) -> str:
    text = markdown.strip()
    return f"**{text}**" if text and "**" not in text else text
