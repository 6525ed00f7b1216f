"""How often the gate refuses an honest change, and how often it lets a wrong one through."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from benchmarks.changes import HONEST, WRONG, Change, Scene
from benchmarks.harness import Bench, Row
from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.labelling.gate import Verdict, judge
from nlp.settings import ModelSettings
from nlp.training import train

SETS = ("clinc150", "banking77", "massive_ko")
TRANSLATIONS = {"massive_ko": "massive_zh"}
SIZES = ((4, 4), (15, 5), (40, 10))
"""Intents, and patterns for each."""
SEEDS = range(100, 102)


class _Hoard(dict[str, bytes]):
    """A cache of embeddings from which a training cannot drop those of the others."""

    def __delitem__(self, key: str) -> None:
        pass


_EMBEDDINGS = _Hoard()


def run(bench: Bench) -> Iterator[Row]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for scene in scenes(bench, "test", SEEDS, ModelSettings()):
        for name, make in (HONEST | WRONG).items():
            change = make(scene)
            if change.patterns != scene.faq or change.honest or change.wrong:
                counts[name].update(_outcome(scene, change))
    for name in HONEST:
        yield {"Honest change": name, "Runs": counts[name]["runs"], "Refused": counts[name]["refused"]}
    for name in WRONG:
        count = counts[name]
        yield {
            "Wrong change": name,
            "Runs": count["runs"],
            "Let through": count["runs"] - count["refused"],
            "Wrong labels blamed, %": 100 * count["wrong blamed"] / count["wrong"] if count["wrong"] else None,
            "Honest labels blamed, %": 100 * count["honest blamed"] / count["honest"] if count["honest"] else None,
            "Next retrain refused": count["refused again"],
        }


def scenes(bench: Bench, part: str, seeds: range, settings: ModelSettings) -> Iterator[Scene]:
    """FAQs of each size from each set's training rows, with messages from `part`."""
    for name in bench.chosen(SETS):
        rows, messages = bench.examples(name, "train"), bench.examples(name, part)
        translated = bench.examples(TRANSLATIONS[name], part) if name in TRANSLATIONS else []
        common = [tag for tag, count in Counter(tag for _, tag in messages).items() if count >= 15]
        for intents, patterns in SIZES:
            for seed in seeds:
                dice = random.Random(f"{name} {intents} {seed}")
                tags = dice.sample(common, min(intents, len(common)))
                shuffled = dice.sample(rows, len(rows))
                faq = [one for tag in tags for one in [row for row in shuffled if row.tag == tag][:patterns]]
                unseen = [one for one in dice.sample(messages, len(messages)) if one not in faq]
                asked, outside = ([one for one in unseen if (one.tag in tags) == inside] for inside in (True, False))
                foreign = [one for one in translated if one.tag in tags]
                yield Scene(faq, trained(faq, settings), asked, outside, foreign, dice)


def trained(examples: Sequence[Example], settings: ModelSettings) -> Classifier:
    return Classifier(train(examples, settings, cache=_EMBEDDINGS), settings)


def _outcome(scene: Scene, change: Change) -> dict[str, int]:
    def verdict_on(labels: Sequence[Example]) -> Verdict:
        new = [*change.patterns, *labels]
        return judge(scene.faq, new, range(len(change.patterns), len(new)), scene.live, trained(new, ModelSettings()))

    labels = [*change.wrong, *change.honest]
    verdict = verdict_on(labels)
    if verdict.accepted:
        return {"runs": 1}
    blamed = {place - len(change.patterns) for place in verdict.blamed}
    rightly = sum(place < len(change.wrong) for place in blamed)
    rest = [label for place, label in enumerate(labels) if place not in blamed]
    return {
        "runs": 1,
        "refused": 1,
        "wrong": len(change.wrong),
        "honest": len(change.honest),
        "wrong blamed": rightly,
        "honest blamed": len(blamed) - rightly,
        "refused again": bool(blamed and rest) and not verdict_on(rest).accepted,
    }
