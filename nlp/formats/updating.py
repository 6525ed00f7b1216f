"""Brings the entries that came from a page up to date when the page is imported again."""

import hashlib
from dataclasses import dataclass, replace

from nlp.faq.checks import listed
from nlp.faq.intents import ANY_LANGUAGE, Faq, Intent
from nlp.formats.builder import text_at

ORIGIN_KEY = "imported"


@dataclass(frozen=True)
class Update:
    current: Faq
    """With the page's changed answers."""
    imported: Faq
    """With what is left to merge."""
    warnings: list[str]


def origin(source: str, answer: str) -> dict[str, str]:
    """The digest tells later whether the page or the team has changed the answer."""
    return {"from": source, "answer": _digest(answer)}


def update(current: Faq, imported: Faq) -> Update:
    from_page = {tag: intent for tag, intent in imported.intents.items() if _is_as_on_the_page(intent)}
    sources = {_origin(intent, "from") for intent in from_page.values()}
    gone = {
        tag: old
        for tag, old in current.intents.items()
        if tag not in imported.intents and _origin(old, "from") in sources
    }
    # A reworded question is known by its answer, and an entry whose tag the team changed by its question.
    by_answer = {_origin(old, "answer"): tag for tag, old in gone.items() if _has_a_telling_answer(old)}
    by_question = {pattern: tag for tag, old in gone.items() for pattern in old.patterns}
    kept, incoming, overwritten = dict(current.intents), dict(imported.intents), []
    for tag, new in from_page.items():
        former = by_question.get(next(iter(new.patterns), "")) or by_answer.get(_origin(new, "answer"), "")
        if not (old := current.intents.get(tag) or gone.pop(former, None)):
            continue
        del incoming[tag]
        incoming[old.tag] = replace(new, tag=old.tag, responses={}, title={})
        title = {**old.title, **new.title} if old.title.get(ANY_LANGUAGE) in old.patterns else old.title or new.title
        responses = old.responses
        if _origin(old, "answer") != _origin(new, "answer"):
            texts = [text for texts in old.responses.values() for text in texts]
            is_untouched = [_digest(text) for text in texts] == [_origin(old, "answer")]
            if texts and new.responses != responses and not (is_untouched and _origin(old, "from") in sources):
                overwritten.append(old.tag)
            responses = new.responses
        kept[old.tag] = replace(old, title=title, responses=responses, extra={**old.extra, **new.extra})
    warnings = []
    if overwritten:
        warnings.append(
            f"The page's answers replace those that were edited or came from elsewhere: {listed(overwritten)}."
        )
    if gone:
        warnings.append(f"These are no longer on the page, and stay until you delete them: {listed(gone)}.")
    return Update(replace(current, intents=kept), replace(imported, intents=incoming), warnings)


def _is_as_on_the_page(intent: Intent) -> bool:
    """An exported entry carries its origin too, but merges like any other once its answer was edited."""
    return [_digest(text) for texts in intent.responses.values() for text in texts] == [_origin(intent, "answer")]


def _has_a_telling_answer(intent: Intent) -> bool:
    """A "Yes." may well answer an unrelated question too."""
    return any(len(text) >= 40 for text in intent.responses_in([]))


def _origin(intent: Intent, key: str) -> str:
    found = intent.extra.get(ORIGIN_KEY)
    return text_at(found, key) if isinstance(found, dict) else ""


def _digest(answer: str) -> str:
    return hashlib.sha256(answer.encode()).hexdigest()[:12]
