"""What the team does to one intent: adding, editing, renaming, merging and removing it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.store import labels
from bot.store.changes import Change, Editor
from bot.store.faq import StoredFaq
from bot.teaching import history, own_words
from bot.teaching.history import Plan
from bot.teaching.labelling import Labeller
from nlp.faq.decoding import tidy_tag, tidy_text
from nlp.faq.intents import OFF_TOPIC, Intent
from nlp.faq.media import MOST_FILES, named_in, with_links
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.language import ANY_LANGUAGE
from nlp.text import normalise

MAX_TAG_LENGTH = 100

_MADE_TAG_LENGTH = 40


def edit(kb: KnowledgeBase, by: Editor, tag: str, editing: Callable[[Intent], Intent]) -> Change:
    """`editing` is given the intent as it is at that very moment."""

    def plan(stored: StoredFaq) -> Plan:
        key = _require(stored, tag)
        old = stored.version.intents[key]
        return _with(stored, {key: _checked(kb, old, editing(old))})

    return _apply(kb, by, plan)


def create(
    kb: KnowledgeBase, by: Editor, patterns: Sequence[str], responses: Sequence[str], tag: str = ""
) -> tuple[str, Change]:
    """Returns the new intent's tag, which is made from its first pattern unless one is given."""
    if not patterns or not responses:
        raise Refusal("label.blank")
    tag = _usable(tag) if tag.strip() else _free_tag(kb, patterns[0])
    intent = _checked(kb, Intent(tag), Intent(tag, tuple(patterns), {ANY_LANGUAGE: tuple(responses)}))

    def plan(stored: StoredFaq) -> Plan:
        if taken := same_tag(stored.version.ids, tag):
            raise Refusal("teach.exists", tag=taken)
        return _with(stored, {stored.ids.get(tag, stored.next_id): intent})

    return tag, _apply(kb, by, plan)


def make_intent(
    kb: KnowledgeBase,
    labeller: Labeller,
    by: Editor,
    ids: Sequence[int],
    patterns: Sequence[str],
    responses: Sequence[str],
    tag: str = "",
) -> tuple[str, Change]:
    """A new intent in the moderator's words. The members' messages become its labels, and so keep their origin."""
    check_patterns(kb, labeller, ids, patterns)
    tag, change = create(kb, by, patterns, responses, tag)
    if ids:
        labeller.label_all(ids, tag, by.person)
    return tag, change


def check_patterns(kb: KnowledgeBase, labeller: Labeller, ids: Sequence[int], patterns: Sequence[str]) -> None:
    for pattern in patterns:
        if tag := kb.current.index.tag_of_pattern(normalise(pattern), ""):
            raise Refusal("teach.taken", text=pattern, tag=tag)
    for message in [labeller.logged(message_id) for message_id in ids]:
        for pattern in patterns:
            own_words.check_rewording(message, pattern)


def file_under(kb: KnowledgeBase, by: Editor, tag: str, pattern: str) -> Change:
    """Makes a text a pattern of this intent. Another that is offered in the same places and context loses it."""

    def plan(stored: StoredFaq) -> Plan:
        key = stored.ids.get(tag, stored.next_id) if tag == OFF_TOPIC else _require(stored, tag)
        intents, same = stored.version.intents, normalise(pattern)
        old = intents.get(key) or Intent(tag)
        changed: dict[int, Intent | None] = {}
        for other in (stored.version.ids[name] for name in kb.current.index.tags_of_pattern(same) if name != tag):
            if (intents[other].only_in, intents[other].context_filter) == (old.only_in, old.context_filter):
                kept = tuple(text for text in intents[other].patterns if normalise(text) != same)
                if not kept and intents[other].tag != OFF_TOPIC:
                    raise Refusal("teach.taken", text=pattern, tag=intents[other].tag)
                changed[other] = replace(intents[other], patterns=kept)
        if same not in map(normalise, old.patterns):
            changed[key] = _checked(kb, old, replace(old, patterns=(*old.patterns, pattern)))
        return _with(stored, changed)

    return _apply(kb, by, plan)


def same_tag(tags: Collection[str], tag: str) -> str | None:
    """The one that differs from it in letter case at most. People could not tell two such apart."""
    return tag if tag in tags else next((other for other in tags if other.casefold() == tag.casefold()), None)


def with_files(intent: Intent, links: Sequence[str]) -> Intent:
    """The intent with these files added to each of its responses."""
    versions = intent.responses or {ANY_LANGUAGE: ()}
    return replace(intent, responses={language: with_links(texts, links) for language, texts in versions.items()})


def remove(kb: KnowledgeBase, by: Editor, tag: str) -> Change:
    return _apply(kb, by, lambda stored: _with(stored, {_require(stored, tag): None}))


def count_labels(kb: KnowledgeBase, tag: str) -> int:
    """How many labels would lose their intent if it were removed."""
    with kb.db.read() as connection:
        return 0 if tag == OFF_TOPIC else labels.count_of(connection, tag)


def rename(kb: KnowledgeBase, by: Editor, old: str, new: str) -> Change:
    """If the new tag is taken, that intent gains the old one's patterns, and keeps its own answer if it has one."""
    old, new = kb.refresh().index.require_tag(old), _usable(new)
    if old == OFF_TOPIC:
        raise Refusal("rename.off_topic")

    def plan(stored: StoredFaq) -> Plan:
        key = _require(stored, old)
        intent, heir_key = stored.version.intents[key], stored.version.ids.get(new, key)
        if heir_key == key and (taken := same_tag(stored.version.ids.keys() - {old}, new)):
            raise Refusal("teach.exists", tag=taken)
        if heir_key == key:
            return _with(stored, {key: replace(intent, tag=new)})
        heir = stored.version.intents[heir_key]
        if (intent.only_in, intent.context_filter) != (heir.only_in, heir.context_filter):
            raise Refusal("rename.other_places")
        joined = replace(
            heir,
            patterns=tuple(dict.fromkeys(heir.patterns + intent.patterns)),
            responses=heir.responses or intent.responses,
            until=heir.until if heir.responses else heir.until or intent.until,
            slots={**intent.slots, **heir.slots},
        )
        return replace(_with(stored, {key: None, heir_key: joined}), merged_into={key: heir_key})

    return _apply(kb, by, plan)


def _apply(kb: KnowledgeBase, by: Editor, planning: Callable[[StoredFaq], Plan]) -> Change:
    if not (change := history.apply(kb, by, planning)):
        raise Refusal("web_editor.unchanged")
    return change


def _with(stored: StoredFaq, changed: dict[int, Intent | None]) -> Plan:
    intents = {key: intent for key, intent in {**stored.version.intents, **changed}.items() if intent}
    return Plan(replace(stored.version, intents=intents))


def _require(stored: StoredFaq, tag: str) -> int:
    if tag not in stored.version.ids:
        raise Refusal("teach.gone")
    return stored.version.ids[tag]


def _checked(kb: KnowledgeBase, old: Intent, new: Intent) -> Intent:
    """Refuses what the intents file could not hold or members should not read, and drops what is left empty."""
    asked = {*new.patterns, *new.title.values()}.difference(old.patterns, old.title.values())
    written = [*asked, *(text for texts in new.responses.values() for text in texts)]
    if not all(map(tidy_text, written)):
        raise Refusal("label.blank")
    if any(len(text) > MAX_RESPONSE_LENGTH for text in written):
        raise Refusal("teach.too_long", limit=MAX_RESPONSE_LENGTH)
    if any(len(named_in(text)) > MOST_FILES for text in written):
        raise Refusal("media.too_many", most=MOST_FILES)
    with kb.db.read() as connection:
        own_words.check_not_pasted(connection, asked)
    responses = {language: _tidied(texts) for language, texts in new.responses.items() if texts}
    return replace(new, patterns=_tidied(new.patterns), responses=responses)


def _tidied(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(tidy_text, texts)))


def _usable(tag: str) -> str:
    if not (tag := tidy_tag(tidy_text(tag))):
        raise Refusal("label.blank")
    if len(tag) > MAX_TAG_LENGTH:
        raise Refusal("teach.too_long", limit=MAX_TAG_LENGTH)
    if tag == OFF_TOPIC:
        raise Refusal("rename.off_topic")
    return tag


def _free_tag(kb: KnowledgeBase, pattern: str) -> str:
    stem = tag = normalise(pattern).replace(" ", "_")[:_MADE_TAG_LENGTH].strip("_") or "intent"
    number = 1
    while kb.current.index.find_tag(tag):
        number += 1
        tag = f"{stem}_{number}"
    return tag
