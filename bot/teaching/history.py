"""The one way in which the FAQ changes, whoever changes it, and the way back.

A caller works out a `Plan` from the stored FAQ. `record` makes it so, has labels and counts follow, and writes the
change into the history. An undo is a change like any other, so undoing it is a redo.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.people import OPERATOR
from bot.store import changes, faq, labels, questions, refiling
from bot.store.changes import INTENT, Change, Editor, Revision
from bot.store.faq import StoredFaq
from bot.store.messages import question_of
from bot.store.refiling import Moved
from nlp.faq.intents import OFF_TOPIC, Faq
from nlp.faq.merging import Version, three_way
from nlp.faq.renames import find_merges, find_renames

AT_THE_TERMINAL = Editor(OPERATOR, "terminal")


@dataclass(frozen=True)
class Plan:
    version: Version
    merged_into: Mapping[int, int] = field(default_factory=dict)
    """For intents that go, the one that takes over their labels and counts."""
    overruled: frozenset[int] = frozenset()
    """The intents in which it replaces someone else's work."""
    undoes: int | None = None


class Preview(NamedTuple):
    revisions: Sequence[Revision]
    overruled: Sequence[str]
    """The tags of intents in which someone else's work is replaced."""
    labels: int
    """How many labels lose their intent, so that their questions return to review."""
    version: int
    """The last change so far."""


class _Move(NamedTuple):
    """Each end is an intent's id, or a tag that no intent has had."""

    origin: int | str
    target: int
    what: Moved


def apply(kb: KnowledgeBase, by: Editor, planning: Callable[[StoredFaq], Plan]) -> Change | None:
    """None if that changes nothing. Nobody else changes the FAQ between the planning and its effect."""
    with kb.changing() as connection:
        stored = faq.load(connection)
        return record(connection, stored, _answering(planning(stored)), by)


def undo(kb: KnowledgeBase, by: Editor, number: int, seen: int | None = None) -> tuple[Change | None, Preview]:
    """An undo that replaces later work or orphans labels waits, and gives only its preview, until it has been seen.

    `seen` is the last change that the caller knows of. None is for a caller that cannot be asked.
    """
    with kb.changing() as connection:
        stored = faq.load(connection)
        plan, effect = _undoing(connection, stored, number)
        waits = seen not in (None, effect.version) and (effect.overruled or effect.labels)
        return None if waits else record(connection, stored, plan, by), effect


def preview(connection: Connection, stored: StoredFaq, plan: Plan) -> Preview:
    after = _outcome(stored, plan)
    lost = _removed(stored, after)
    orphans = sum(message.label in lost for message in labels.every(connection)) if lost else 0
    overruled = [after.tags[key] for key in sorted(plan.overruled)]
    return Preview(list(changes.revisions_between(stored, after)), overruled, orphans, changes.last_id(connection))


def record(connection: Connection, stored: StoredFaq, plan: Plan, by: Editor) -> Change | None:
    """Call it inside `KnowledgeBase.changing`, which puts changes in single file."""
    after = _outcome(stored, plan)
    faq.save(connection, stored, after)
    if not (touched := list(changes.revisions_between(stored, after))):
        return None
    refiling.rename(connection, {tag: after.tags[key] for key, tag in stored.tags.items() if after.tags[key] != tag})
    for origin, target, what in changes.moves_of(connection, plan.undoes)[::-1] if plan.undoes else ():
        holder, owner = (after.tags.get(after.heirs.get(end, end), end) for end in (target, origin))
        refiling.move(connection, Moved(*what), holder, owner)
    moves = [
        _Move(key, heir, refiling.move_all(connection, after.tags[key], after.tags[heir]))
        for key, heir in plan.merged_into.items()
    ]
    moves += _follow_new_patterns(connection, stored, after, touched)
    _update_review_queue(connection, stored, after)
    return changes.add(connection, by, touched, plan.undoes, moves)


def identify(stored: StoredFaq, base: Version, edited: Faq) -> Version:
    """Gives ids to the intents of a file that was edited from `base`: by tag, else by content, else new ones."""
    ids = {tag: base.ids[tag] for tag in edited.intents if tag in base.ids}
    taken = set(ids.values())

    def claim(candidates: Mapping[str, int]) -> None:
        for tag, key in candidates.items():
            if tag in edited.intents and tag not in ids and key not in taken:
                ids[tag] = key
                taken.add(key)

    claim(stored.version.ids)
    gone = [intent for key, intent in base.intents.items() if key not in taken]
    renames = find_renames(gone, [intent for tag, intent in edited.intents.items() if tag not in ids])
    claim({tag: base.ids[former] for tag, former in renames.items()})
    claim(stored.ids)
    claim(dict(zip([tag for tag in edited.intents if tag not in ids], count(stored.next_id), strict=False)))
    return Version.of(edited, ids)


def carry_over(stored: StoredFaq, base: Version, edited: Version) -> Plan:
    """Applies to the FAQ what a file's editor changed."""
    version, overruled = three_way(base, stored.version, edited, stored.heirs)
    return Plan(version, find_merges(stored.version, version), overruled)


def _undoing(connection: Connection, stored: StoredFaq, number: int) -> tuple[Plan, Preview]:
    if not (change := changes.get(connection, number)):
        raise Refusal("history.no_change", id=number)
    if change.undone:
        raise Refusal("teach.nothing_to_undo")
    # Taking back an edit does not bring back an intent that was removed since.
    removed = stored.tags.keys() - stored.version.intents.keys() - stored.heirs.keys()
    touched = [one for one in change.revisions if not (one.part == INTENT and one.after and one.intent_id in removed)]
    base, before = (changes.side_of(touched, side, Version()) for side in ("after", "before"))
    version, overruled = three_way(base, stored.version, before, stored.heirs)
    order = {key: version.intents[key] for key in stored.tags if key in version.intents}
    heirs = {one.intent_id: stored.heirs.get(one.heir, one.heir) for one in touched if one.heir and not one.before}
    merged_into = {key: heir for key, heir in heirs.items() if key in stored.version.intents and heir in order}
    plan = Plan(replace(version, intents=order), merged_into, overruled, number)
    if not (effect := preview(connection, stored, plan)).revisions:
        raise Refusal("history.no_effect")
    return _answering(plan), effect


def _answering(plan: Plan) -> Plan:
    if not any(intent.patterns for intent in plan.version.intents.values() if intent.tag != OFF_TOPIC):
        raise Refusal("teach.last_pattern")
    return plan


def _outcome(stored: StoredFaq, plan: Plan) -> StoredFaq:
    """The FAQ after a plan, in which no two intents share a tag, not even with a removed one."""
    live, had = plan.version.intents, stored.version.intents
    # Of two that want one tag, the one that has it keeps it.
    holders = {key: intent.tag for key, intent in live.items() if key in had and had[key].tag == intent.tag}
    wanted = holders | {key: intent.tag for key, intent in live.items()}
    wanted |= {key: tag for key, tag in stored.tags.items() if key not in live}
    owners: dict[str, int] = {}
    for key, tag in wanted.items():
        while owners.setdefault(tag, key) != key:
            tag = f"{tag} ({key})"
    tags = {key: tag for tag, key in owners.items()}
    intents = {key: one if one.tag == tags[key] else replace(one, tag=tags[key]) for key, one in live.items()}
    # A removed intent keeps its place, in case it comes back.
    order = list(live)
    for place, key in enumerate(stored.tags):
        if key not in live:
            order.insert(place, key)
    merged_into = {key: heir for key, heir in {**stored.merged_into, **plan.merged_into}.items() if key not in live}
    return StoredFaq(replace(plan.version, intents=intents), {key: tags[key] for key in order}, merged_into)


def _removed(before: StoredFaq, after: StoredFaq) -> set[str]:
    """The tags, as they were before, of intents that go without an heir."""
    gone = before.version.intents.keys() - after.version.intents.keys() - after.merged_into.keys()
    return {before.tags[key] for key in gone} - {OFF_TOPIC}


def _follow_new_patterns(
    connection: Connection, before: StoredFaq, after: StoredFaq, touched: Sequence[Revision]
) -> Iterator[_Move]:
    """A label beats a pattern, so one on the very text of a new pattern takes its intent: the later act counts."""
    added: list[tuple[str, int]] = []
    for key in (one.intent_id for one in touched if one.part == INTENT and one.after and not one.heir):
        old, new = before.version.intents.get(key), after.version.intents[key]
        if not new.context_filter:
            added += [(pattern, key) for pattern in set(new.patterns).difference(old.patterns if old else ())]
    if not added or not (labelled := labels.every(connection)):
        return
    owners = {question_of(pattern): key for pattern, key in added}
    for message in labelled:
        label = message.label
        if (owner := owners.get(message.question)) and after.tags[owner] != label:
            move, label = _Move(after.ids.get(label, label), owner, Moved({"labels": [message.id]})), after.tags[owner]
            refiling.move(connection, move.what, message.label, label)
            yield move
        if message.rewording and (owner := owners.get(question_of(message.rewording))) and after.tags[owner] != label:
            labels.drop_rewording(connection, message.id)


def _update_review_queue(connection: Connection, before: StoredFaq, after: StoredFaq) -> None:
    """An intent's labelled questions return to review when it goes, and leave again when it is back."""
    lost = {after.tags[before.version.ids[tag]] for tag in _removed(before, after)}
    back = {
        after.tags[key] for key in after.version.intents if key in before.tags and key not in before.version.intents
    }
    for message in labels.every(connection) if lost or back else ():
        if message.label in lost:
            questions.reopen(connection, message, 1.0)
        elif message.label in back and not message.set_aside:
            questions.close(connection, message.question)
