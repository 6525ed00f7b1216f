"""The labelling loop, through /review's functions: what taps gain, topics found, and time at a million rows."""

import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from adapters.base import Chat, Event, Person
from benchmarks.harness import Bench, Row
from benchmarks.project import write_intents
from bot.app import Myna
from bot.settings import Settings
from bot.store import messages, questions
from bot.teaching import faq_file, review
from bot.training.retraining import retrain
from nlp.faq.intents import OFF_TOPIC, Example
from nlp.labelling.topics import group, vectors_of

MODERATOR = "telegram:1"
STREAM = 5000
LABELS = 200
REVIEW_SEEDS = range(100, 103)
HIDDEN = 20
STRAYS = 300
TOPIC_SEEDS = range(100, 110)
LOGGED = 1_000_000


def run(bench: Bench) -> Iterator[Row]:
    if bench.chosen(["banking77"]):
        yield from (taps_gain(bench, seed) for seed in REVIEW_SEEDS)
    if bench.chosen(["clinc150"]):
        yield from topics_found(bench)
        yield from waiting_times(bench)


def taps_gain(bench: Bench, seed: int) -> Row:
    """At default settings, so nothing is trained: the labels are on members' words, and none is reworded."""
    faq, test = bench.examples("banking77", "train_5"), bench.examples("banking77", "test")
    unused = [example for example in bench.examples("banking77", "train") if example not in faq]
    stream = random.Random(seed).sample(unused, STREAM)
    tags, second_looks = dict(stream), 0
    with bot_after(bench, faq, stream) as app:
        start, given = _right(app, test), []
        while len(given) < LABELS:
            card = app.review.next_card(MODERATOR)
            assert card
            _settle(app)  # A moderator takes a few seconds over a card.
            second_looks += bool(card.message.label)
            given.append(app.labeller.label(card.message.id, tags[card.message.text], MODERATOR).id)
        reached = _right(app, test)
        app.labeller.unlabel(set(given), MODERATOR)
        for number in range(1, LABELS + 1):
            app.labeller.label(number, tags[app.labeller.logged(number).text], MODERATOR)
        return {
            "Stream": seed,
            "Right answers at first": start,
            f"After {LABELS} taps in /review": reached,
            "Taps that were second looks": second_looks,
            f"After {LABELS} in arrival order": _right(app, test),
        }


def topics_found(bench: Bench, part: str = "test") -> Iterator[Row]:
    """First with every message of the hidden intents, then with those alone that the bot left unanswered."""
    examples, asked, strays = (bench.examples("clinc150", name) for name in ("train_10", part, f"oos_{part}"))
    found: dict[str, list[int]] = {"all": [], "those that the bot did not answer": []}
    for seed in TOPIC_SEEDS:
        dice = random.Random(seed)
        hidden = dice.sample(sorted({tag for _, tag in examples}), HIDDEN)
        stream = [one for one in asked if one.tag in hidden] + dice.sample(strays, min(STRAYS, len(strays)))
        dice.shuffle(stream)
        faq, texts, tags = (
            [one for one in examples if one.tag not in hidden],
            [text for text, _ in stream],
            dict(stream),
        )
        with bot_after(bench, faq, stream) as app:
            direct = [
                [texts[at] for at in places]
                for places in group(vectors_of(app.kb.current.classifier.embed, texts, faq))
            ]
            app.review.topics()
            _settle(app)
            shown = [[row.text for row in topic.questions] for topic in app.review.topics()]
        for counts, groups in zip(found.values(), (direct, shown), strict=True):
            counts.append(_pure([[tags[text] for text in members] for members in groups[:HIDDEN]]))
    for name, counts in found.items():
        spread = {"Fewest": min(counts), "Most": max(counts)}
        yield {"Messages grouped": name, f"Found of {HIDDEN}, mean": statistics.fmean(counts), **spread}


def waiting_times(bench: Bench) -> Iterator[Row]:
    texts = [text for text, _ in bench.examples("clinc150", "train")]
    with bot_after(bench, bench.examples("clinc150", "train_10"), []) as app:
        _fill_log(app, texts)
        calls: dict[str, Callable[[], object]] = {
            "topics": lambda: app.review.topics(),
            "next card": lambda: app.review.next_card(MODERATOR),
            f"queue of {review.SHOWN}": lambda: app.review.queue(MODERATOR),
        }
        for name, call in calls.items():
            first = _milliseconds(call)
            background = _milliseconds(lambda: _settle(app)) / 1000
            later = statistics.median(_milliseconds(call) for _ in range(9))
            yield {
                f"With {LOGGED:,} messages": name,
                "First, ms": first,
                "In the background, s": background,
                "Later, ms": later,
            }


@contextmanager
def bot_after(bench: Bench, faq: Sequence[Example], stream: Sequence[Example]) -> Iterator[Myna]:
    """Trained on the FAQ, after a different member has sent each message of the stream."""
    folder = Path(tempfile.mkdtemp(dir=bench.folder))
    write_intents(folder, faq)
    with closing(Myna(Settings(intents=folder / "intents.json", data_dir=folder))) as app:
        faq_file.take_in(app.kb, app.settings)
        retrain(app.kb, app.settings, MODERATOR, "asked", lambda _: None)
        events = [
            Event("telegram", str(number), "message", Chat(str(number)), Person(str(number)), text)
            for number, (text, _) in enumerate(stream, 2)
        ]
        for start in range(0, len(events), 250):
            app.answerer.answer(events[start : start + 250])
        yield app


def _fill_log(app: Myna, texts: Sequence[str]) -> None:
    """All unanswered. Half repeat a thousand questions, and the others are all different."""
    dice, step, common = random.Random(0), 10_000, texts[::15]
    for start in range(0, LOGGED, step):
        batch = []
        for n in range(start, start + step):
            text = dice.choice(common) if n % 2 else f"{dice.choice(texts)} {n}"
            origin = time.time(), "telegram", "-1", str(n), f"telegram:{n % 50_000}", False
            batch.append(
                messages.NewMessage(*origin, "asked", text, messages.question_of(text), "", 0.1, "unknown", None, 1)
            )
        with app.db.write() as connection:
            logged = zip(batch, messages.add(connection, batch), strict=True)
            questions.add(
                connection, [questions.Asking(one.question, n, dice.random(), True) for one, (n, _) in logged]
            )


def _pure(groups: Sequence[Sequence[str]]) -> int:
    """How many intents make up at least 80% of some group."""
    leaders = [(*Counter(tags).most_common(1)[0], len(tags)) for tags in groups]
    return len({tag for tag, count, size in leaders if count >= 0.8 * size} - {OFF_TOPIC})


def _right(app: Myna, test: Sequence[Example]) -> float:
    guesses = zip(app.kb.current.understand([text for text, _ in test]), test, strict=True)
    return 100 * statistics.fmean(guess.decision == "answer" and guess.tag == tag for guess, (_, tag) in guesses)


def _settle(app: Myna) -> None:
    while app.tasks.busy:
        time.sleep(0.01)


def _milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)
