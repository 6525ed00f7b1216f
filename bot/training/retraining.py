"""From the FAQ and the labels to a new live model, through the gate. This runs in the process that trains."""

import time
from collections.abc import Callable, Collection, Sequence

from bot.knowledge.base import KnowledgeBase
from bot.knowledge.lookups import Lookups, matched_exactly
from bot.knowledge.snapshot import Knowledge
from bot.settings import Settings
from bot.store import changes, labels, models, state
from bot.store.models import TrainingExample
from bot.training.examples import TrainingSet, gather, unlearn
from bot.training.reports import Report
from bot.training.versions import Mode, due, fingerprint
from nlp.classifier import Classifier
from nlp.faq.intents import OFF_TOPIC
from nlp.labelling.gate import Verdict, judge
from nlp.training import train

_RECENT_CHANGES = 20


def retrain(
    kb: KnowledgeBase, settings: Settings, author: str, mode: Mode, progress: Callable[[str], None]
) -> Report | None:
    """One at a time among all processes. Returns None if an automatic run finds nothing left to do."""
    with kb.db.lock("training", wait=True):
        started = time.monotonic()
        knowledge = kb.refresh()
        reason = due(kb, settings) if mode == "automatic" else "asked"
        if not reason:
            return None
        with kb.db.read() as connection:
            old = models.examples_of(connection, knowledge.model.version if knowledge.model else None)
            labelled, cache = labels.every(connection), models.cached_embeddings(connection)
        training_set = gather(settings, knowledge.index, labelled, also_set_aside=mode == "force")
        # Unlearning must not wait on the gate, so it takes up nothing that the gate has not seen.
        new = old if reason == "tainted" and old else training_set.examples
        pairs, answers = [example.pair for example in new], knowledge.faq.answers()
        archive = train(pairs, settings.model, answers=answers, cache=cache, progress=progress)
        candidate = Classifier(archive, settings.model)
        trusted = {message.id for message in labelled if message.confirmed}
        verdict = _judge(knowledge, old, new, trusted, candidate)
        accepted = verdict.accepted or mode == "force" or new is old
        report = _report(old, training_set._replace(examples=new), verdict, accepted)
        report.forced = mode == "force" and not verdict.accepted
        report.metrics, report.seconds = dict(candidate.manifest.metrics), time.monotonic() - started
        if accepted:
            Lookups(kb.db, matched_exactly(settings)).prepare(candidate, new)
            report.version = models.stage(kb.db, archive, author, report.model_dump(mode="json"), knowledge.stored.ids)
        elif not report.blamed:
            report.change = _suspect(kb, old)
        with kb.changing() as connection:
            if report.version:
                models.publish(connection, report.version, new)
                if mode == "force":
                    labels.restore(connection, [one for one in labelled if one.set_aside and not one.rolled_back])
            labels.set_aside(connection, [message_id for message_id, _ in report.blamed])
            # After a refusal that blames labels, a changed FAQ is trained again without them.
            if new is not old and (accepted or not report.blamed):
                state.put(connection, "trained_on", fingerprint(settings, knowledge.index))
            state.put(connection, "last_report", report.model_dump_json())
            if accepted:
                models.cache_embeddings(connection, cache)
            unlearn(settings, connection)  # Someone may have asked to be forgotten meanwhile.
        models.prune(kb.db)
        kb.db.scrub()
        return report


def _suspect(kb: KnowledgeBase, learned: Sequence[TrainingExample]) -> int | None:
    """Of the recent changes to the FAQ, the one that gave most known patterns to another intent, else the last."""
    tags = {example.text: example.tag for example in learned}
    with kb.db.read() as connection:
        recent = [change for change in changes.latest(connection, _RECENT_CHANGES) if not change.undone]

    def moved(change: changes.Change) -> int:
        edits = [(one.old, one.new) for one in change.revisions if one.part == changes.INTENT]
        added = [(new.tag, set(new.patterns).difference(old.patterns if old else ())) for old, new in edits if new]
        return sum(tags.get(pattern, tag) != tag for tag, patterns in added for pattern in patterns)

    return max(recent, key=moved).id if recent else None


def _judge(
    knowledge: Knowledge,
    old: Sequence[TrainingExample],
    new: Sequence[TrainingExample],
    trusted: Collection[int],
    candidate: Classifier,
) -> Verdict:
    if not knowledge.model or not old:
        return Verdict(accepted=True)
    seen = set(old)
    fresh = {place for place, example in enumerate(new) if example.message_id and example not in seen}
    confirmed = {place for place in fresh if new[place].message_id in trusted}
    before, after = ([example.pair for example in examples] for examples in (old, new))
    return judge(before, after, fresh - confirmed, knowledge.classifier, candidate, confirmed)


def _report(old: Sequence[TrainingExample], training_set: TrainingSet, verdict: Verdict, accepted: bool) -> Report:
    new = training_set.examples
    fresh = set(new).difference(old)
    old_tags, new_tags = ({example.tag for example in examples} - {OFF_TOPIC} for examples in (old, new))
    authored = {example.text for example in (*old, *new) if not example.message_id and not example.drafted}
    blamed = [] if accepted else [new[place] for place in verdict.blamed]
    return Report(
        examples=len(new),
        intents=len(new_tags),
        new_labels=len({example.message_id for example in fresh if example.message_id}),
        new_patterns=sum(not example.message_id for example in fresh) if old else 0,
        new_intents=sorted(new_tags - old_tags) if old else [],
        removed_intents=sorted(old_tags - new_tags),
        left_out={str(reason): count for reason, count in training_set.left_out.items()},
        changed=[(text, before, after) for text, before, after in verdict.changed if text in authored],
        blamed=list({example.message_id: example.tag for example in blamed if example.message_id}.items()),
    )
