"""From the FAQ and the labels to a new live model, through the gate. This runs in the process that trains."""

import time
from collections.abc import Callable, Collection, Sequence

from bot.app import Myna
from bot.knowledge.snapshot import Knowledge
from bot.store import labels, models, state
from bot.store.models import Lesson
from bot.teaching import labelling
from bot.teaching.forgetting import unlearn
from bot.teaching.lessons import Syllabus, gather
from bot.teaching.reports import Report
from bot.teaching.versions import Mode, due, fingerprint
from nlp.classifier import Classifier
from nlp.examples import OFF_TOPIC
from nlp.labelling.gate import Verdict, judge
from nlp.training import train


def retrain(app: Myna, author: str, mode: Mode, progress: Callable[[str], None]) -> Report | None:
    """One at a time among all processes. Returns None if an automatic run finds nothing left to do."""
    with app.db.lock("training", wait=True):
        started = time.monotonic()
        knowledge = app.refresh()
        reason = due(app) if mode == "automatic" else "asked"
        if not reason:
            return None
        with app.db.read() as connection:
            old = models.lessons_of(connection, knowledge.model.version if knowledge.model else None)
            labelled, cache = labels.every(connection), models.cached_embeddings(connection)
        syllabus = gather(app.settings, knowledge.index, labelled, also_set_aside=mode == "force")
        # Unlearning must not wait on the gate, so it takes up nothing that the gate has not seen.
        new = old if reason == "tainted" and old else syllabus.lessons
        archive = train([lesson.example for lesson in new], app.settings.model, cache=cache, progress=progress)
        candidate = Classifier(archive, app.settings.model)
        trusted = {message.id for message in labelled if message.confirmed}
        verdict = _judge(knowledge, old, new, trusted, candidate)
        accepted = verdict.accepted or mode == "force" or new is old
        report = _report(old, syllabus._replace(lessons=new), verdict, accepted)
        report.metrics, report.seconds = dict(candidate.manifest.metrics), time.monotonic() - started
        report.version = models.stage(app.db, archive, author, report.model_dump(mode="json")) if accepted else None
        with app.changing() as connection:
            if report.version:
                models.publish(connection, report.version, new)
                if mode == "force":
                    labelling.restore(connection, [message for message in labelled if message.set_aside])
            labelling.set_aside(connection, [message_id for message_id, _ in report.blamed])
            # After a refusal that blames labels, a changed FAQ is trained again without them.
            if new is not old and (accepted or not report.blamed):
                state.put(connection, "trained_on", fingerprint(app.settings, knowledge.index))
            state.put(connection, "last_report", report.model_dump_json())
            if accepted:
                models.cache_embeddings(connection, cache)
            unlearn(app, connection)  # Someone may have asked to be forgotten meanwhile.
        models.prune(app.db)
        app.db.scrub()
        return report


def _judge(
    knowledge: Knowledge, old: Sequence[Lesson], new: Sequence[Lesson], trusted: Collection[int], candidate: Classifier
) -> Verdict:
    if not knowledge.model or not old:
        return Verdict(accepted=True)
    seen = set(old)
    fresh = {place for place, lesson in enumerate(new) if lesson.message_id and lesson not in seen}
    confirmed = {place for place in fresh if new[place].message_id in trusted}
    before, after = ([lesson.example for lesson in lessons] for lessons in (old, new))
    return judge(before, after, fresh - confirmed, knowledge.classifier, candidate, confirmed)


def _report(old: Sequence[Lesson], syllabus: Syllabus, verdict: Verdict, accepted: bool) -> Report:
    new = syllabus.lessons
    fresh = set(new).difference(old)
    old_tags, new_tags = ({lesson.tag for lesson in lessons} - {OFF_TOPIC} for lessons in (old, new))
    authored = {lesson.text for lesson in (*old, *new) if not lesson.message_id}
    blamed = [] if accepted else [new[place] for place in verdict.blamed]
    return Report(
        examples=len(new),
        intents=len(new_tags),
        new_labels=len({lesson.message_id for lesson in fresh if lesson.message_id}),
        new_patterns=sum(not lesson.message_id for lesson in fresh) if old else 0,
        new_intents=sorted(new_tags - old_tags) if old else [],
        removed_intents=sorted(old_tags - new_tags),
        left_out={str(reason): count for reason, count in syllabus.left_out.items()},
        changed=[(text, before, after) for text, before, after in verdict.changed if text in authored],
        blamed=list({lesson.message_id: lesson.tag for lesson in blamed if lesson.message_id}.items()),
    )
