"""Labels that may not train: what looking them up gains beside training on them, what slips cost, and the time."""

import random
import statistics
import time
from collections.abc import Iterator, Sequence

import numpy as np

from adapters.base import Chat, Event, Person
from benchmarks.gate import trained
from benchmarks.harness import Bench, Row
from benchmarks.loop import MODERATOR, bot_after
from bot.app import Myna
from bot.store import labels, messages
from nlp.calibration import Guess
from nlp.faq.intents import OFF_TOPIC, Example
from nlp.settings import ModelSettings

SETS = ("banking77", "clinc150", "massive_ko", "hint3_powerplay11")
PATTERNS, LABELS_AN_INTENT = 2, 4
ASKED = 1000
"""The most covered messages of a test, and the most off-topic ones."""
SLIPS = 0.1
MANY = 20_000
SEED = 100


def run(bench: Bench) -> Iterator[Row]:
    results = {name: compared(bench, name) for name in bench.chosen(SETS)}
    for name, ways in results.items():
        yield from ({"Set": name, "Labels": way} | _shown(rates) for way, rates in ways.items())
    if results:
        means = {
            way: np.nanmean([ways[way] for ways in results.values()], axis=0) for way in next(iter(results.values()))
        }
        yield from ({"Set": "mean", "Labels": way} | _shown(rates) for way, rates in means.items())
        none, looked_up, taught = (means[way][1] for way in ("none", "looked up", "trained on"))
        yield {"Share of training's gain in right answers, %": float(100 * (looked_up - none) / (taught - none))}
    if bench.chosen(["banking77"]):
        yield reply_times(bench)


def compared(bench: Bench, name: str) -> dict[str, list[float]]:
    dice = random.Random(SEED)
    rows = _some(dice, bench.examples(name, "train"), MANY)
    tags = sorted({tag for _, tag in rows})
    faq = [one for tag in tags for one in [row for row in rows if row.tag == tag][:PATTERNS]]
    labelled = [row for row in rows if row not in faq][: LABELS_AN_INTENT * len(tags)]
    test = _some(dice, bench.examples(name, "test"), ASKED) + _some(dice, bench.examples(name, "oos_test"), ASKED)
    slipped = [Example(text, dice.choice(tags) if dice.random() < SLIPS else tag) for text, tag in labelled]
    texts = [text for text, _ in test]
    with bot_after(bench, faq, labelled) as app:
        ways = {"none": _rates(test, app.kb.current.understand(texts))}
        for way, given in (("looked up", labelled), ("looked up, a tenth of them slips", slipped)):
            _label_log(app, given)
            ways[way] = _rates(test, app.kb.current.understand(texts))
    return ways | {"trained on": _rates(test, trained([*faq, *labelled], ModelSettings()).classify(texts))}


def reply_times(bench: Bench) -> Row:
    """In CPU time, from a message to its logged answer. The set is small, so each row is labelled in two forms."""
    rows = bench.examples("banking77", "train")
    many = [Example(f"{opening}{text}", tag) for opening in ("", "one more thing: ") for text, tag in rows][:MANY]
    asked = [text for text, _ in _some(random.Random(SEED), bench.examples("banking77", "test"), 600)]

    def median_ms(texts: Sequence[str]) -> float:
        times = []
        for text in texts:
            event = Event("discord", messages.question_of(text), "message", Chat("1"), Person("1"), text)
            started = time.process_time()
            app.answerer.answer([event])
            times.append(1000 * (time.process_time() - started))
        return statistics.median(times)

    with bot_after(bench, bench.examples("banking77", "train_5"), []) as app:
        usual = median_ms(asked[:300])
        with app.db.write() as connection:
            origins = ((time.time(), "telegram", "-1", str(n), f"telegram:{n}", False, "asked") for n in range(MANY))
            entries = [
                messages.NewMessage(*origin, text, messages.question_of(text), "", 0.1, "unknown", None, 1)
                for origin, (text, _) in zip(origins, many, strict=True)
            ]
            messages.add(connection, entries)
        _label_log(app, many)
        app.kb.current.understand(asked[:1])
        looking_up = median_ms(asked[300:])
        started = time.process_time()
        app.labeller.label(1, many[0].tag, MODERATOR)
        app.kb.current.understand(asked[:1])
        return {
            "A reply, ms": usual,
            f"With {MANY:,} labels": looking_up,
            "Times the usual": looking_up / usual,
            "Taking up one more label, ms": 1000 * (time.process_time() - started),
        }


def _label_log(app: Myna, labelled: Sequence[Example]) -> None:
    tags = dict(labelled)
    with app.kb.changing() as connection:
        for message in list(messages.rows(connection)):
            if message.text in tags:
                labels.put(connection, message.id, tags[message.text], None, MODERATOR, confirmed=False)


def _rates(test: Sequence[Example], guesses: Sequence[Guess]) -> list[float]:
    covered = np.array([tag != OFF_TOPIC for _, tag in test])
    right = np.array([guess.tag == tag for guess, (_, tag) in zip(guesses, test, strict=True)])
    answered = np.array([guess.decision == "answer" for guess in guesses])
    counted = right[covered], (answered & right)[covered], (answered & ~right)[covered], answered[~covered]
    return [100 * float(hits.mean()) if len(hits) else np.nan for hits in counted]


def _shown(rates: Sequence[float]) -> Row:
    names = "Accuracy", "Right", "Wrong", "Butts in"
    return {name: None if np.isnan(rate) else f"{rate:.1f}" for name, rate in zip(names, rates, strict=True)}


def _some(dice: random.Random, examples: Sequence[Example], most: int) -> list[Example]:
    return dice.sample(examples, min(most, len(examples)))
