"""An FAQ from a page, or from a folder of Markdown files with one answer each."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import quote, urljoin

from nlp import InputError
from nlp.faq.decoding import decode, tidy_text
from nlp.faq.intents import OFF_TOPIC, Faq
from nlp.faq.markup import CODE
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.faq.responses import verbatim
from nlp.formats.builder import FaqBuilder, object_at, tag_for, text_at, texts_in
from nlp.formats.pages.entries import Entry, entries_of
from nlp.formats.pages.markdown import split_front_matter
from nlp.formats.pages.sections import Section, read_html, read_markdown
from nlp.formats.pages.wording import names_an_faq, without_label
from nlp.formats.updating import ORIGIN_KEY, origin

_RELATIVE_LINK = re.compile(
    rf"\\.|{CODE}|\[(?P<label>(?:\\.|[^\[\]\\])*+)\]\((?!https?://)(?P<address>[^()\s]+)\)", re.DOTALL | re.IGNORECASE
)
_ALIAS_KEYS = ("aliases", "alias", "keywords", "questions", "patterns")


def read_page(text: str, name: str, address: str = "", *, is_html: bool = False) -> Faq:
    page = (read_html if is_html else read_markdown)(text, name, address)
    entries, left_out = entries_of(page, name)
    if not any(entry.answer for entry in entries):
        raise InputError(
            f"{name} has no questions with answers, so nothing was imported. Myna looks for each question "
            'in a heading, in bold, after "Q:" or in a box that folds out, with its answer below.'
            + (" If the page loads its text by script, save it from your browser and import the file." * is_html)
        )
    builder = FaqBuilder()
    for heading in left_out:
        builder.note("These parts of the page do not look like questions, and are left out", heading)
    _add_entries(builder, entries, name, page.address)
    return builder.finish(name)


def read_answer_files(files: dict[str, bytes], name: str, address: str = "") -> Faq:
    """`address` is where the folder is published."""
    builder = FaqBuilder()
    for path, data in files.items():
        file_address = address and urljoin(f"{address.rstrip('/')}/", quote(path))
        keys, text = split_front_matter(tidy_text(decode(data, path, builder.warnings.append)), path)
        embed = object_at(keys, "embed")
        title = text_at(keys, "title") or text_at(embed, "title") or text_at(keys, "question")
        # A tag is written for chat, where each line break counts, unless its lines break in the middle of sentences.
        is_wrapped = re.search(r"(?m)^.{60,100}[a-z,]\n[a-z]", text)
        page = read_markdown(text or text_at(embed, "description"), path, file_address, keep_lines=not is_wrapped)
        heading, answer = _titled(page.body, title)
        if names_an_faq(heading) and (entries := entries_of(replace(page, title=heading), path)[0])[1:]:
            _add_entries(builder, entries, name, file_address)
            continue
        file = PurePosixPath(path).with_suffix("")
        file = file.parent if file.name in ("index", "_index") and file.parent.name else file
        words = re.sub(r"[-_\s]+", " ", re.sub(r"^\d+[-_]", "", file.name)).strip()
        aliases = [alias for key in _ALIAS_KEYS for item in texts_in(keys.get(key)) for alias in _aliases(item)]
        entry = Entry(heading or words, answer)
        _add(builder, tag_for(file.as_posix()), entry, name, file_address, (words, *aliases))
    return builder.finish(name)


def _titled(body: Section, title: str) -> tuple[str, str]:
    """A file's title and its answer. A heading at its very top is the title, unless the front matter has another."""
    if body.text or not body.children or title not in ("", body.children[0].heading):
        return title, body.whole_text()
    first, *others = body.children
    answer = Section(text=first.whole_text(), children=others).whole_text()
    return (without_label(first.heading), answer) if answer else (title, body.whole_text())


def _aliases(text: str) -> list[str]:
    names = [text] if text.endswith(("?", "？")) else text.strip("[]").split(",")
    return [name if " " in name.strip() else re.sub(r"[-_/]+", " ", name) for name in names]


def _add_entries(builder: FaqBuilder, entries: list[Entry], name: str, address: str) -> None:
    distinct = {(entry.question, entry.answer): entry for entry in entries}.values()
    asked = Counter(entry.question for entry in distinct if entry.answer)
    for entry in distinct:
        if not entry.answer and asked[entry.question]:
            continue
        if asked[entry.question] > 1 and entry.category:
            entry = replace(entry, question=f"{entry.category}: {entry.question}")
        _add(builder, tag_for(entry.question), entry, name, address)


def _add(
    builder: FaqBuilder, name: str, entry: Entry, source: str, address: str, aliases: tuple[str, ...] = ()
) -> None:
    if not entry.answer:
        builder.note("These have no answer, and are left out", entry.question)
        return
    tag, number = name, 1
    while tag in builder.intents or tag == OFF_TOPIC:
        number += 1
        tag = f"{name} ({number})"
    answer = verbatim(_RELATIVE_LINK.sub(lambda link: _reported(builder, link), entry.answer))
    if len(answer) > MAX_RESPONSE_LENGTH:
        answer = _shortened(answer, address and urljoin(address, f"#{quote(entry.anchor)}"))
        builder.note(f"Answers over the limit of {MAX_RESPONSE_LENGTH:,} characters lose their end, so split them", tag)
    builder.intent(tag).update(
        {ORIGIN_KEY: origin(source, answer)},
        title=entry.question,
        patterns=[
            entry.question,
            *(alias for alias in aliases if alias.strip().casefold() != entry.question.casefold()),
        ],
        responses=[answer],
        small_talk=False,
    )


def _reported(builder: FaqBuilder, link: re.Match[str]) -> str:
    if not link["address"]:
        return link[0]
    builder.note(
        "These relative links will not work in chat until you import again with the page's address (--base-url)",
        link["address"],
    )
    return link["label"] if link["address"].startswith("#") else link[0]


def _shortened(answer: str, address: str) -> str:
    """Ends after a whole line, and leads on to the page."""
    ending = f"\n\n… {address[:1000]}".rstrip()
    kept = answer[: MAX_RESPONSE_LENGTH - len(ending) - len("\n```")]
    kept = kept[: kept.rindex("\n")].rstrip() if "\n" in kept[len(kept) // 2 :] else kept
    return tidy_text(kept + "\n```" * (kept.count("```") % 2) + ending)
