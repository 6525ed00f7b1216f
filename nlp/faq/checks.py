"""What is worth telling the owner about an FAQ that can serve all the same."""

from collections.abc import Iterable, Iterator

from nlp.faq.intents import OFF_TOPIC, Faq, Intent
from nlp.faq.limits import last_day, unreadable_places
from nlp.faq.media import FOLDER, is_plain, named_by
from nlp.text import normalise

MAX_WARNINGS = 50
_NAMES_LISTED = 20


def listed(names: Iterable[str]) -> str:
    """Names for a warning, in quotes, and only the first of many."""
    quoted = [f'"{name}"' for name in dict.fromkeys(names)]
    more = len(quoted) - _NAMES_LISTED
    return ", ".join(quoted[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def capped(warnings: Iterable[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(warnings))
    if len(distinct) > MAX_WARNINGS + 1:
        distinct[MAX_WARNINGS:] = [f"There are {len(distinct) - MAX_WARNINGS:,} more warnings."]
    return tuple(distinct)


def warnings_about(faq: Faq) -> Iterator[str]:
    contexts = {intent.context_set for intent in faq.intents.values()}
    unanswered = [
        tag
        for tag, intent in faq.intents.items()
        if intent.patterns and not intent.responses and not intent.action and tag != OFF_TOPIC
    ]
    if unanswered[1:]:
        yield f"{len(unanswered):,} intents have no response and are treated as unknown: {listed(unanswered)}."
    elif unanswered:
        yield f'Intent "{unanswered[0]}" has no response, so its questions are treated as unknown.'
    for tag, intent in faq.intents.items():
        if not intent.patterns:
            yield f'Intent "{tag}" has no pattern, so no question leads to it.'
        if intent.context_filter and intent.context_filter not in contexts:
            yield f'Intent "{tag}" waits for the context "{intent.context_filter}", which no intent sets.'
        if places := unreadable_places(intent.only_in):
            yield f'Intent "{tag}" is off: "only_in" takes ids, which /id shows, and not {listed(places)[:200]}.'
        if intent.until and not last_day(intent.until):
            yield f'Intent "{tag}" is off: "until" takes a day such as 2027-03-31, and not "{intent.until[:80]}".'
        if names := [name for name in named_by(intent) if not is_plain(name)]:
            yield f'Intent "{tag}" cannot send {listed(names)[:200]}: only a plain name inside {FOLDER}/ will do.'
    yield from _similar_tags(faq)
    yield from _shared_patterns(faq)


def _similar_tags(faq: Faq) -> Iterator[str]:
    spellings: dict[str, str] = {}
    for tag in faq.intents:
        if (first := spellings.setdefault(normalise(tag) or tag, tag)) != tag:
            yield f'"{first}" and "{tag}" are two intents. If they should be one, spell their tags alike.'


def _shared_patterns(faq: Faq) -> Iterator[str]:
    """A "yes" may stand under two tags as long as their contexts, places or times tell them apart."""
    owners: dict[object, dict[str, Intent]] = {}
    for intent in faq.intents.values():
        in_context = owners.setdefault((intent.context_filter, intent.only_in, intent.until), {})
        for pattern in intent.patterns:
            owner = in_context.setdefault(normalise(pattern) or pattern, intent)
            if owner is not intent:
                yield f'The pattern "{pattern[:80]}" stands under both "{owner.tag}" and "{intent.tag}".'
