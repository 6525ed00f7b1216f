"""Which intents lack drafted wordings, and adding and removing drafts. Each is one change in the FAQ's history."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from bot.errors import Refusal
from bot.i18n import Markdown, Words, lines, shorten, storable
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.drafts import KINDS, NEAR_MISSES, WORDINGS, StoredDraft, in_force
from bot.knowledge.snapshot import Knowledge
from bot.store import records
from bot.store.changes import Change, Editor
from bot.store.faq import WHOLE_FAQ, StoredFaq
from bot.teaching import history
from bot.teaching.history import Plan
from nlp.drafting import request
from nlp.drafting.reply import read_reply
from nlp.faq.intents import OFF_TOPIC, Example, Intent
from nlp.settings import ModelSettings
from nlp.text import normalise

THIN = 5
"""An intent with fewer patterns, and no drafts, is worth a hint."""
ENOUGH_PATTERNS = 20
MOST_DRAFTS = 50_000
LONGEST_REPLY = 5_000_000

_SHOWN = 5

Progress = Callable[[str], None]


@dataclass
class Outcome:
    change: Change | None = None
    added: list[StoredDraft] = field(default_factory=list)
    known: int = 0
    """Drafts that the FAQ had already."""
    misfits: list[Example] = field(default_factory=list)
    """Those that were dropped, each with the tag that it fits better."""
    unknown: Sequence[str] = ()
    skipped: int = 0
    """Intents for which the assistant wrote nothing that could be used."""
    failure: str = ""
    """Why the assistant was not asked about the rest."""


def digest(intent: Intent) -> str:
    """Changes with what an assistant is told of an intent, but not with its tag."""
    return blake2b(request.entry(replace(intent, tag="_")).encode(), digest_size=8).hexdigest()


def lacking(kb: KnowledgeBase, *, new_only: bool = False) -> dict[int, Intent]:
    """Those without drafts, or changed since. With `new_only`, not those whose drafts someone has removed."""
    stored = kb.refresh().stored
    with kb.db.read() as connection:
        digests = records.DRAFTED_FROM.get(connection) or {}
    drafted = _drafted(stored)
    return {
        key: intent
        for key, intent in stored.version.intents.items()
        if _gains_by_drafts(intent) and (digests.get(key) != digest(intent) or not (new_only or key in drafted))
    }


def thin(knowledge: Knowledge) -> int:
    drafted, intents = _drafted(knowledge.stored), knowledge.stored.version.intents
    return sum(_gains_by_drafts(one) and len(one.patterns) < THIN for key, one in intents.items() if key not in drafted)


def requests(kb: KnowledgeBase) -> list[str]:
    """To be pasted into a chat assistant, one after another."""
    intents, faq = list(lacking(kb).values()), kb.current.faq
    spoken = request.languages_of(faq)
    return [request.request(faq, part, spoken) for part in request.parts(intents)]


def take_reply(kb: KnowledgeBase, settings: ModelSettings, by: Editor, reply: str, progress: Progress) -> Outcome:
    if len(reply) > LONGEST_REPLY:
        raise Refusal("drafts.too_long", limit=f"{LONGEST_REPLY:,}")
    stored = kb.refresh().stored
    rows, unknown = read_reply(storable(reply), stored.version.faq)
    if not rows:
        raise Refusal("drafts.only_unknown", tags=_some(unknown)) if unknown else Refusal("drafts.no_rows")
    return replace(add(kb, settings, by, stored, filed(stored, rows), progress), unknown=unknown)


def filed(stored: StoredFaq, rows: Sequence[Example]) -> list[StoredDraft]:
    """A near miss goes with the intent whose rows it stands among, so that it comes and goes with that."""
    ids, found = stored.version.ids, []
    owner = next((ids[tag] for _, tag in rows if tag != OFF_TOPIC), WHOLE_FAQ)
    for text, tag in rows:
        owner = owner if tag == OFF_TOPIC else ids[tag]
        found.append(StoredDraft(owner, NEAR_MISSES if tag == OFF_TOPIC else WORDINGS, text))
    return found


def add(
    kb: KnowledgeBase,
    settings: ModelSettings,
    by: Editor,
    seen: StoredFaq,
    new: Sequence[StoredDraft],
    progress: Progress,
) -> Outcome:
    """`seen` is the FAQ that they were drafted from. They replace those of an intent's earlier version."""
    digests = {one.owner: "" for one in new if one.kind == WORDINGS}
    digests = {key: digest(seen.version.intents[key]) for key in digests}
    with kb.db.read() as connection:
        earlier = records.DRAFTED_FROM.get(connection) or {}
    outdated = {key for key, now in digests.items() if earlier.get(key, now) != now}
    staying = [one for one in in_force(seen) if one.owner not in outdated]
    if len(staying) + len(new) > MOST_DRAFTS:
        raise Refusal("drafts.too_many", limit=f"{MOST_DRAFTS:,}")
    outcome, covered = _sifted(seen, staying, new, settings, progress)

    def planning(stored: StoredFaq) -> Plan:
        replaced = outdated & {one.owner for one in outcome.added if one.kind == WORDINGS}
        return _plan(stored, lambda one: one in covered or one.owner in replaced, outcome.added)

    outcome.change = history.apply(kb, by, planning)
    with kb.db.write() as connection:
        records.DRAFTED_FROM.put(connection, (records.DRAFTED_FROM.get(connection) or {}) | digests)
    return outcome


def remove(
    kb: KnowledgeBase, by: Editor, owner: int | None = None, texts: Collection[str] | None = None
) -> Change | None:
    """Those of one intent, by its id, or of all; and of those, the ones with these texts, or all."""

    def goes(one: StoredDraft) -> bool:
        return owner in (None, one.owner) and (texts is None or one.text in texts)

    return history.apply(kb, by, lambda stored: _plan(stored, goes))


def describe(words: Words, outcome: Outcome, *, private: bool = True) -> Markdown:
    """Only a private report quotes drafts."""
    kinds = Counter(one.kind for one in outcome.added)
    intents = len({one.owner for one in outcome.added if one.kind == WORDINGS})
    told = []
    if outcome.added:
        told.append(words("drafts.added", wordings=kinds[WORDINGS], intents=intents, near_misses=kinds[NEAR_MISSES]))
    if outcome.known:
        told.append(words("drafts.known", count=outcome.known))
    if outcome.misfits:
        told.append(words("drafts.misfits", count=len(outcome.misfits)))
        examples = outcome.misfits[:_SHOWN] if private else []
        told += [words("drafts.misfit", text=shorten(text, 70), tag=shorten(tag, 50)) for text, tag in examples]
    if outcome.unknown:
        told.append(words("drafts.unknown", count=len(outcome.unknown), tags=_some(outcome.unknown)))
    if outcome.skipped:
        told.append(words("drafts.skipped", count=outcome.skipped))
    if outcome.failure:
        told.append(words("drafts.failed", cause=outcome.failure))
    return lines(told) or words("drafts.none_lack")


def _gains_by_drafts(intent: Intent) -> bool:
    """A follow-up, such as "yes", means something only after its question."""
    asks = intent.tag != OFF_TOPIC and not intent.small_talk and not intent.context_filter
    return asks and 0 < len(intent.patterns) < ENOUGH_PATTERNS


def _drafted(stored: StoredFaq) -> set[int]:
    return {one.owner for one in in_force(stored) if one.kind == WORDINGS}


def _sifted(
    stored: StoredFaq,
    staying: Sequence[StoredDraft],
    new: Sequence[StoredDraft],
    settings: ModelSettings,
    progress: Progress,
) -> tuple[Outcome, set[StoredDraft]]:
    """What becomes of the new drafts, and the earlier near misses that the FAQ has come to answer."""
    from nlp.drafting.sifting import better_fits  # SciPy is slow to import.

    def example(one: StoredDraft) -> Example:
        return Example(one.text, stored.tags[one.owner] if one.kind == WORDINGS else OFF_TOPIC)

    faq, outcome = stored.version.faq, Outcome()
    taken = {normalise(text): tag for text, tag in (*map(example, staying), *faq.examples())}
    fresh: dict[Example, StoredDraft] = {}
    for one in new:
        text, tag = example(one)
        if (holder := taken.get(key := normalise(text))) not in (None, tag):
            outcome.misfits.append(Example(text, str(holder)))
        elif holder or Example(key, tag) in fresh:
            outcome.known += 1
        else:
            fresh[Example(key, tag)] = one
    if not fresh:
        return outcome, set()
    owners = {one.owner for one in fresh.values()}
    earlier = [one for one in staying if one.kind == NEAR_MISSES or one.owner in owners]
    fits = better_fits(faq, [example(one) for one in (*fresh.values(), *earlier)], settings, progress)
    for ((key, tag), one), better in zip(fresh.items(), fits, strict=False):
        if better := better or taken.get(key):
            outcome.misfits.append(Example(one.text, better))
        else:
            taken[key] = tag
            outcome.added.append(one)
    covered = zip(earlier, fits[len(fresh) :], strict=True)
    return outcome, {one for one, better in covered if better and one.kind == NEAR_MISSES}


def _plan(stored: StoredFaq, goes: Callable[[StoredDraft], bool], added: Sequence[StoredDraft] = ()) -> Plan:
    attached: Mapping[tuple[int, str], list[str]] = defaultdict(list)
    for (key, kind), texts in stored.version.attached.items():
        owner = stored.heirs.get(key, key)
        attached[key, kind].extend(
            text for text in texts if kind not in KINDS or not goes(StoredDraft(owner, kind, text))
        )
    for owner, kind, text in added:
        attached[owner, kind].append(text)
    kept = {place: tuple(dict.fromkeys(texts)) for place, texts in attached.items() if texts}
    return Plan(replace(stored.version, attached=kept))


def _some(tags: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(tags))
    return ", ".join(shorten(tag, 60) for tag in distinct[:20]) + ", …" * bool(distinct[20:])
