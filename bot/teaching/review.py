"""The review queue: in order of use, grouped into topics, and moved by what askers say about their answers."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from sqlalchemy import Connection

from bot.background import BackgroundTasks
from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.snapshot import Knowledge
from bot.store import labels, messages, questions, records, tallies, team_answers
from bot.store.database import Database
from bot.store.documents import QUOTE
from bot.store.messages import Message
from bot.store.questions import Question
from bot.store.records import QueueState
from bot.teaching import doubts
from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC
from nlp.labelling.topics import group, vectors_of
from nlp.labelling.usefulness import gains, usefulness

T = TypeVar("T")

SHOWN = 30
COMPARED = 2500
"""How many of the foremost questions the live model looks at again, to choose among them."""
REMEMBERED = 300
"""How many of the latest labels make questions like theirs less urgent."""
WAITED_FOR = 25
"""Up to this many questions are compared while the moderator waits."""
GROUPED = 1500
"""The most questions that are grouped: the most asked, then the newest."""
GROUPED_AT_ONCE = 120
"""Up to this many questions are grouped while the moderator waits."""
FRESH_FOR = 5 * 60
"""How long slow work stands while questions come and go, unless the model changes or the queue grows by a tenth."""
_ONE_AT_A_TIME = threading.Lock()
"""Each piece of work takes up to 60 MB and a core."""
_WRONG_PRIORITY = 2.0
_PICKED_PRIORITY = 1.0
_SECOND_LOOK = 10 * 60
"""For so long a doubted label comes last for its author, who would otherwise get the same card twice running."""


class Card(NamedTuple):
    message: Message
    asked: int
    guesses: Sequence[str]
    """The likeliest tags."""
    answer: str
    """What a moderator replied to it by hand, if one did."""


class Topic(NamedTuple):
    id: int
    people: int
    questions: Sequence[Question]


class _Readings:
    """What one model makes of some texts. Each label reorders a short queue, which must not encode it all again."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._version, self._since = knowledge.model and knowledge.model.version, time.time()
        self._needs: dict[int, float] = {}
        self._vectors: dict[int, np.ndarray] = {}

    def hold_for(self, knowledge: Knowledge) -> bool:
        return self._version == (knowledge.model and knowledge.model.version) and time.time() < self._since + FRESH_FOR

    def needs(self, knowledge: Knowledge, texts: Sequence[str]) -> list[float]:
        return _recalled(self._needs, lambda new: map(usefulness, knowledge.understand(new)), texts)

    def embed(self, knowledge: Knowledge, texts: Sequence[str]) -> np.ndarray:
        return np.array(_recalled(self._vectors, knowledge.classifier.embed, texts))


def _recalled(known: dict[int, T], work: Callable[[Sequence[str]], Iterable[T]], texts: Sequence[str]) -> list[T]:
    """By hashes, so that no member's words are kept."""
    if new := [text for text in texts if hash(text) not in known]:
        known.update(zip(map(hash, new), work(new), strict=True))
    return [known[hash(text)] for text in texts]


class ReviewQueue:
    def __init__(self, kb: KnowledgeBase, tasks: BackgroundTasks) -> None:
        self._kb = kb
        self._tasks = tasks
        self._readings: _Readings | None = None

    def queue(self, person: str, limit: int = SHOWN) -> list[Card]:
        """The most useful questions first, without those that this person skipped or that another moderator holds."""
        rows = self._open_to(person, limit)
        return self._cards(rows, [row.asked for row in rows])

    def next_card(self, person: str) -> Card | None:
        """Holds the card for this person for a while, so that no other moderator is handed it."""
        for row in self._open_to(person, SHOWN):
            with self._kb.db.write() as connection:
                held = records.HELD_CARD.claim(connection, True, row.question, person=person, renew=True)
            if held:
                return self._cards([row], [row.asked])[0]
        return None

    def card_for(self, message: Message) -> Card:
        with self._kb.db.read() as connection:
            asked = questions.times_asked(connection, message.question)
        return self._cards([message], [asked])[0]

    def ready(self, person: str) -> list[Message]:
        """A message for each question on whose intent its askers agree: they picked it, and said that it helped."""
        with self._kb.db.read() as connection:
            picks, skipped = questions.helped_picks(connection), _skipped(connection, person)
        knowledge, by_question = self._kb.current, defaultdict(list)
        for message in picks:
            by_question[message.question].append(message)
        return [
            first
            for first, *others in by_question.values()
            if first.picked in knowledge.faq.intents and all(other.picked == first.picked for other in others)
            if first.question not in skipped and not first.label and not knowledge.known(first.text)
        ]

    def team_answer(self, message_id: int) -> str:
        with self._kb.db.read() as connection:
            return team_answers.to(connection, [message_id]).get(message_id, "")

    def skip(self, person: str, message: Message) -> None:
        with self._kb.db.write() as connection:
            records.SKIPPED.put(connection, True, f"{person}:{message.question}", person=person)
            records.HELD_CARD.pop(connection, message.question)

    def unskip(self, person: str, message: Message) -> None:
        with self._kb.db.write() as connection:
            records.SKIPPED.pop(connection, f"{person}:{message.question}")

    def skipped(self, person: str) -> Sequence[Question]:
        with self._kb.db.read() as connection:
            return questions.among(connection, _skipped(connection, person))

    def waiting_for(self, person: str) -> int:
        """How many questions their queue has."""
        with self._kb.db.read() as connection:
            return questions.count(connection) - len(questions.among(connection, _passed(connection, person)))

    def waiting(self) -> int:
        with self._kb.db.read() as connection:
            return questions.count(connection)

    def regroup(self, limit: int = GROUPED) -> None:
        knowledge = self._kb.current
        with self._kb.db.read() as connection:
            missed = questions.misses(connection, limit)
        missed = _still_missed(knowledge, missed)
        texts = [row.text for row in missed]
        places = group(vectors_of(knowledge.classifier.embed, texts, knowledge.index.examples)) if texts else []
        # A topic is numbered by its oldest question, so that its buttons outlast a regrouping.
        groups = {
            min(missed[place].id for place in members): [missed[place] for place in members] for members in places
        }
        with self._kb.db.read() as connection:
            summaries = {
                number: (questions.people_asking(connection, [row.question for row in rows]), rows[0].id)
                for number, rows in groups.items()
            }
        with self._kb.db.write() as connection:
            questions.set_topics(connection, {row.question: number for number, rows in groups.items() for row in rows})
            records.TOPIC_SUMMARIES.put(connection, summaries)

    def topics(self) -> list[Topic]:
        """Those that the most people asked about come first. A long queue is regrouped in the background."""
        with self._kb.db.read() as connection:
            short = len(questions.misses(connection, GROUPED_AT_ONCE + 1)) <= GROUPED_AT_ONCE
            never_grouped = records.TOPIC_SUMMARIES.get(connection) is None
        if never_grouped and not short:
            self.regroup(GROUPED_AT_ONCE)
        self._keep_up("topics", lambda: self.regroup(), quick=short)
        return self._stored_topics()

    def topic(self, topic_id: int) -> Topic:
        for found in self._stored_topics():
            if found.id == topic_id or any(row.id == topic_id for row in found.questions):
                return found
        raise Refusal("topics.gone")

    def _cards(self, rows: Sequence[Message], times_asked: Sequence[int]) -> list[Card]:
        if not rows:
            return []
        knowledge = self._kb.current
        with self._kb.db.read() as connection:
            answers = team_answers.to(connection, [row.id for row in rows])
        guesses = knowledge.classify([row.text for row in rows])
        return [
            Card(row, asked, _likeliest(knowledge, row, guess), answers.get(row.id, ""))
            for row, asked, guess in zip(rows, times_asked, guesses, strict=True)
        ]

    def _check_labels(self) -> None:
        """New labels while the moderator waits, and in the background those that an older model has checked."""
        unchecked = doubts.unchecked(self._kb)
        if new := [message for message in unchecked if message.checked_with is None][:WAITED_FOR]:
            doubts.check(self._kb, new)
        if len(unchecked) > len(new):
            self._in_background("doubts", lambda: doubts.check(self._kb, doubts.unchecked(self._kb)))

    def _open_to(self, person: str, limit: int) -> list[Question]:
        self._check_labels()
        if count := self.waiting():
            self._keep_up("review", lambda: self._plan(count), quick=count <= WAITED_FOR)
        if count > GROUPED_AT_ONCE:  # Topics are a tap away, and will be ready.
            self._prepare_topics()
        with self._kb.db.read() as connection:
            passed = _passed(connection, person)
            rows = questions.worthiest(connection, limit + len(passed))

        def just_given(row: Question) -> bool:
            return bool(row.rival) and row.labelled_by == person and time.time() < row.labelled_at + _SECOND_LOOK

        return sorted((row for row in rows if row.question not in passed), key=just_given)[:limit]

    def _plan(self, count: int) -> None:
        """Has the live model look at the foremost questions again, and stores what a label on each would be worth."""
        knowledge = self._kb.current
        with self._kb.db.read() as connection:
            rows = questions.foremost(connection, COMPARED)
            labelled = [
                message.text for message in labels.recent(connection, min(count, REMEMBERED)) if not message.set_aside
            ]
        texts = [row.text for row in rows]
        readings = self._readings if self._readings and self._readings.hold_for(knowledge) else _Readings(knowledge)
        self._readings = readings if count <= WAITED_FOR else None
        needs = [row.asked * need for row, need in zip(rows, readings.needs(knowledge, texts), strict=True)]
        vectors = vectors_of(partial(readings.embed, knowledge), [*texts, *labelled], knowledge.index.examples)
        found = gains(needs, vectors[: len(rows)], vectors[len(rows) :])
        with self._kb.db.write() as connection:
            questions.set_worths(connection, {row.question: gain for row, gain in zip(rows, found, strict=True)})

    def _prepare_topics(self) -> None:
        """Regroups in the background, if that is due."""
        self._keep_up("topics", lambda: self.regroup(), quick=False)

    def _stored_topics(self) -> list[Topic]:
        groups: dict[int, list[Question]] = {}
        with self._kb.db.read() as connection:
            summaries = records.TOPIC_SUMMARIES.get(connection) or {}
            for row in questions.in_topics(connection):
                groups.setdefault(row.topic, []).append(row)

        def described(number: int, rows: Sequence[Question]) -> Topic:
            # Counting people reads every message of a topic, so the count is as old as the grouping.
            people, central = summaries.get(number, (len(rows), 0))
            asked = sum(row.asked for row in rows)
            return Topic(number, min(people, asked), sorted(rows, key=lambda row: (row.id != central, -row.asked)))

        found = [described(number, rows) for number, rows in groups.items() if rows[1:]]
        return sorted(found, key=lambda topic: (-topic.people, -len(topic.questions), topic.id))

    def _keep_up(self, name: str, work: Callable[[], None], *, quick: bool) -> None:
        """Quick work is done at once. Other work is done in the background, by one process at a time."""
        model = self._kb.current.model
        with self._kb.db.read() as connection:
            last = records.UPKEEP.get(connection, name)
            now = QueueState(
                model.version if model else None, questions.newest(connection), questions.count(connection), time.time()
            )
        if last and last.model == now.model:
            recent = now.time < last.time + FRESH_FOR and now.count <= 1.1 * last.count
            if last == now or (recent and not quick):
                return

        def do() -> None:
            work()
            with self._kb.db.write() as connection:
                records.UPKEEP.put(connection, replace(now, time=time.time()), name)

        if quick:
            do()
        else:
            self._in_background(name, do)

    def _in_background(self, name: str, work: Callable[[], None]) -> None:
        def unless_under_way() -> None:
            with self._kb.db.lock(name, wait=False) as had:
                if had:
                    with _ONE_AT_A_TIME:
                        work()

        self._tasks.start(unless_under_way)


def _skipped(connection: Connection, person: str) -> set[str]:
    skipped = records.SKIPPED.holders(connection, f"{person}:")
    return {key.removeprefix(f"{person}:") for key, holder in skipped.items() if holder == person}


def _passed(connection: Connection, person: str) -> set[str]:
    """The questions that this person skipped, and those that another moderator holds."""
    held = records.HELD_CARD.holders(connection)
    return _skipped(connection, person) | {question for question, holder in held.items() if holder != person}


def _likeliest(knowledge: Knowledge, message: Message, guess: Guess) -> list[str]:
    tags = dict.fromkeys([message.label, message.rival, message.picked, *(tag for tag, _ in guess.ranking)])
    return [tag for tag in tags if tag in knowledge.faq.intents and tag != OFF_TOPIC][:3]


def _still_missed(knowledge: Knowledge, rows: Sequence[Question]) -> list[Question]:
    """Without those that the bot has since learned to answer."""
    version = knowledge.model and knowledge.model.version
    older = [row.text for row in rows if row.model_version != version and row.helped is not False]
    learned = {
        text for text, guess in zip(older, knowledge.understand(older), strict=True) if guess.decision == "answer"
    }
    return [row for row in rows if row.text not in learned and not knowledge.known(row.text)]


def rate(db: Database, message: Message, *, helped: bool) -> None:
    """An asker's verdict orders the queue, and never trains the model. Only the first on a message counts."""
    with db.write() as connection:
        if not messages.set_once(connection, message.id, "helped", helped):
            return
        mark = tallies.Mark(
            message.time, message.platform, message.picked or message.intent, ["helped" if helped else "wrong"]
        )
        if message.decision == QUOTE and not message.picked:
            mark = mark._replace(intent="", counts=["quote_helped" if helped else "quote_wrong"])
        tallies.add(connection, [mark])
        if not helped and (rated := messages.get(connection, message.id)):
            questions.reopen(connection, rated, _WRONG_PRIORITY)


def pick(db: Database, message: Message, tag: str) -> bool:
    """Records the suggestion that the asker chose. False if they have chosen before."""
    with db.write() as connection:
        if not messages.set_once(connection, message.id, "picked", tag):
            return False
        questions.reopen(connection, message, _PICKED_PRIORITY)
        return True
