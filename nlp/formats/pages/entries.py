"""Tells a page's questions from the headings above them and from those inside their answers."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nlp.formats.builder import list_of, objects_in, text_at
from nlp.formats.pages.content import TOGGLE
from nlp.formats.pages.sections import BOLD, Page, Section, read_html
from nlp.formats.pages.wording import (
    ANSWER_MARK,
    is_furniture,
    is_labelled,
    is_question,
    is_sentence,
    names_an_faq,
    without_label,
)
from nlp.text import normalise

_ANSWER_LABEL = re.compile(
    rf"(?:- (?=\**A\**:))?(?P<bold>\*{{0,2}})(?:{ANSWER_MARK}|(?:Answer|답변|回答)(?=\**\n))\*{{0,2}}\s*"
)
_LINK_LIST = re.compile(
    r"(?:[-\s\d.*]*+\[(?:\\.|[^\[\]\\])*+\]\([^()\s#]*+#[^()\s]*+\)\**){2,}+|[-\d. ]*\[.*\?\]\(\S*#\S*\)"
)
# On a page that does not call itself an FAQ, a few questions do not make its other headings questions too.
_MIN_SHARE_OF_QUESTIONS = 1 / 3


@dataclass(frozen=True)
class Entry:
    question: str
    answer: str
    category: str = ""
    anchor: str = ""
    is_asked: bool = True
    """Whether it is worded or marked as a question, and does not merely stand among some."""
    is_in_faq: bool = False


def entries_of(page: Page, name: str) -> tuple[list[Entry], list[str]]:
    """The entries, and the headings whose text is in none of them."""
    entries = _visible(page)
    if declared := {normalise(entry.question): entry for entry in _declared(page, name)}:
        # What a page declares for search engines is exact, but may lack the code and links, or some of the questions.
        shown = {normalise(entry.question): entry for entry in entries if entry.is_asked and entry.answer}
        richer = {key: entry for key, entry in shown.items() if _is_richer(entry, declared.get(key))}
        entries = list((declared | richer).values())
    taken = {entry.question for entry in entries}
    return entries, list(_left_out(page.body, taken))


def _visible(page: Page) -> list[Entry]:
    if not (level := _question_level(page)):
        return []
    entries = list(_entries(page.body, level, names_an_faq(page.title)))
    asked = [entry for entry in entries if entry.is_asked]
    has_faq_part = 2 * sum(entry.is_in_faq for entry in asked) > len(asked)
    if has_faq_part or len(asked) < len(entries) * _MIN_SHARE_OF_QUESTIONS:
        return [entry for entry in entries if entry.is_asked or entry.is_in_faq]
    return entries


def _question_level(page: Page) -> int:
    """The level that most questions have. In an FAQ that words none as a question, the one that most texts have."""
    levels = Counter(section.level for section in _outermost_questions(page.body))
    if not levels:
        faqs = [page.body] if names_an_faq(page.title) else [s for s in page.body.walk() if names_an_faq(s.heading)]
        headed = [section for faq in faqs for section in faq.walk() if section.heading and section.text]
        headed = [section for section in headed if not names_an_faq(section.heading)]
        levels = Counter(section.level for section in [s for s in headed if is_sentence(s.heading)] or headed)
    return min(levels, key=lambda level: (-levels[level], level), default=0)


def _outermost_questions(parent: Section) -> Iterator[Section]:
    questions = sum(map(_asks, parent.children))
    for section in parent.children:
        if _asks(section) and not _only_introduces(section, questions):
            yield section
        else:
            yield from _outermost_questions(section)


def _asks(section: Section) -> bool:
    return is_question(section.heading) and not is_furniture(section.heading)


def _only_introduces(question: Section, questions_beside: int) -> bool:
    """As "How can we help?" does, above the real questions."""
    below = [section for section in question.walk() if _asks(section)]
    if is_labelled(question.heading) or not below:
        return False
    if any(is_labelled(section.heading) for section in below) or (not question.text and _asks(question.children[0])):
        return True
    headed = sum(section.level < BOLD or question.level == 1 for section in below)
    return headed > (1 if questions_beside == 1 else 3)


def _is_category(section: Section, level: int) -> bool:
    """For a heading that is no question."""
    below = [child for child in section.walk() if child.heading]
    questions = sum(map(_asks, below))
    if section.level < level:
        return bool(questions) or any(child.level == level < BOLD for child in below)
    if questions > 1 or any(_asks(child) and child.level < BOLD for child in below):
        return not is_sentence(section.heading) or (questions > 1 and not section.text)
    problems = [child for child in below if child.level < BOLD and is_sentence(child.heading)]
    return 2 * len(problems) > len(below) and not is_sentence(section.heading)


def _entries(parent: Section, level: int, in_faq: bool) -> Iterator[Entry]:
    question_levels = {level, *(section.level for section in parent.children if _asks(section))}
    questions = sum(map(_asks, parent.children))
    entry, more = None, list[str]()
    for section in parent.children:
        heading, asks = section.heading, _asks(section)
        is_category = _only_introduces(section, questions) if asks else _is_category(section, level)
        if entry and not asks and not is_category and _continues(section, entry[0]):
            more += [section.written, section.whole_text()] if section.whole_text() or is_sentence(heading) else []
            continue
        if entry:
            yield _with_answer(entry[1], more)
        entry, more = None, [section.whole_text()]
        if is_category:
            if asks and section.text and section.level > 1 and not _LINK_LIST.fullmatch(section.text):
                yield _with_answer(Entry(without_label(heading), "", "", section.anchor, True, in_faq), [section.text])
            yield from _entries(section, level, in_faq or names_an_faq(heading))
        elif asks or (
            _may_be_an_entry(section) and (section.level in question_levels or level < section.level < TOGGLE)
        ):
            category = "" if names_an_faq(parent.heading) else without_label(parent.heading)
            entry = section, Entry(without_label(heading), "", category, section.anchor, asks, in_faq)
    if entry:
        yield _with_answer(entry[1], more)


def _continues(section: Section, question: Section) -> bool:
    """Whether this is a part of the answer above, as a bold "Note" between bold questions is."""
    if re.fullmatch(rf"{ANSWER_MARK}.*|Answer", section.heading) and is_labelled(question.heading):
        return True
    if section.level < TOGGLE or question.level < BOLD:
        return False
    return section.level == TOGGLE or is_labelled(question.heading) or not _may_be_an_entry(section)


def _may_be_an_entry(section: Section) -> bool:
    heading, text = section.heading, section.whole_text()
    if not heading or not text or is_furniture(heading) or _LINK_LIST.fullmatch(text):
        return False
    if names_an_faq(heading) and section.level >= TOGGLE:
        return False
    return section.level != BOLD or (is_sentence(heading) and not re.search(r"[:：!！]$|^Step \d", heading))


def _with_answer(entry: Entry, parts: list[str]) -> Entry:
    answer = "\n\n".join(filter(None, parts))
    # "A." may also start a list of choices.
    if (label := _ANSWER_LABEL.match(answer)) and not re.search(r"(?m)^\**B[.)]", answer):
        answer = (label["bold"] if "*" not in label[0].lstrip("- *") else "") + answer[label.end() :]
    return replace(entry, answer=answer)


def _left_out(parent: Section, taken: set[str]) -> Iterator[str]:
    for section in parent.children:
        if without_label(section.heading) not in taken:
            is_lost = section.heading and section.text and not section.children and section.level < BOLD
            if is_lost and not is_furniture(section.heading) and not _LINK_LIST.fullmatch(section.text):
                yield section.heading
            yield from _left_out(section, taken)


def _declared(page: Page, name: str) -> Iterator[Entry]:
    """The questions of schema.org's JSON-LD."""
    for script in page.json_ld:
        try:
            questions = list(_questions_in(json.loads(script, strict=False)))
        except (ValueError, RecursionError):
            continue
        for question in questions:
            answers = objects_in(question.get("acceptedAnswer"))
            heading, answer = (
                read_html(_as_html(text), name, page.address).body
                for text in (f"<h1>{text_at(question, 'name')}</h1>", text_at(answers[0], "text") if answers else "")
            )
            if heading.children:
                yield _with_answer(Entry(without_label(heading.children[0].heading), ""), [answer.whole_text()])


def _as_html(text: str) -> str:
    text = text.encode(errors="ignore").decode()
    if "&lt;/" in text and "<" not in text:  # some plugins escape it once more
        return html.unescape(text)
    return text if re.search(r"</\w|<br", text) else text.replace("<", "&lt;").replace("\n", "<br>")


def _questions_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "Question" in list_of(value.get("@type")):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _questions_in(item)


def _is_richer(shown: Entry, declared: Entry | None) -> bool:
    marks = ("`", "](")
    return (
        not declared
        or not declared.answer
        or any(mark in shown.answer and mark not in declared.answer for mark in marks)
    )
