"""Seeded changes to an FAQ, honest and wrong, for the gate to judge."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nlp.calibration import Guess
from nlp.classifier import Classifier
from nlp.faq.intents import OFF_TOPIC, Example


class Change(NamedTuple):
    patterns: Sequence[Example]
    honest: Sequence[Example] = ()
    wrong: Sequence[Example] = ()


@dataclass(frozen=True)
class Scene:
    """An FAQ with its live model, and shuffled messages that the model has not seen."""

    faq: Sequence[Example]
    live: Classifier
    asked: Sequence[Example]
    """Messages about the FAQ's intents."""
    outside: Sequence[Example]
    """Messages about other intents."""
    translated: Sequence[Example]
    dice: random.Random

    def some(self, examples: Sequence[Example], least: int = 6, most: int = 30) -> list[Example]:
        return self.dice.sample(examples, min(len(examples), self.dice.randint(least, most)))

    def tag(self, but: str = "") -> str:
        return self.dice.choice([tag for tag in self.live.tags if tag != but])

    def guessed(self, examples: Sequence[Example]) -> list[tuple[Example, Guess]]:
        return list(zip(examples[:400], self.live.classify([text for text, _ in examples[:400]]), strict=True))

    def hardest(self) -> list[Example]:
        return [example for example, _ in sorted(self.guessed(self.asked), key=lambda pair: pair[1].margin)[:60]]

    def misanswered(self, examples: Sequence[Example]) -> list[Example]:
        return [one for one, guess in self.guessed(examples) if guess.decision == "answer" and guess.tag != one.tag]

    def topic(self) -> list[Example]:
        tag = self.dice.choice(self.outside).tag
        return [example for example in self.outside if example.tag == tag][:15]

    def scrambled(self, examples: Sequence[Example]) -> list[Example]:
        return [Example(text, self.tag(but=tag)) for text, tag in examples]


def under(tag: str, examples: Sequence[Example]) -> list[Example]:
    return [Example(text, tag) for text, _ in examples]


def _new_intent(scene: Scene) -> Change:
    topic = scene.topic()
    return Change([*scene.faq, *topic[:2]], topic[2:])


def _retagged(scene: Scene, before: str, after: str) -> Change:
    def moved(examples: Sequence[Example]) -> list[Example]:
        return [Example(text, after if tag == before else tag) for text, tag in examples]

    return Change(moved(scene.faq), moved([one for one in scene.asked if one.tag == before][:10]))


def _removed(scene: Scene) -> Change:
    gone = scene.tag()
    heirs = under(scene.tag(but=gone), [one for one in scene.asked if one.tag == gone][: scene.dice.choice([0, 8])])
    return Change([one for one in scene.faq if one.tag != gone], heirs)


def _one_tag(scene: Scene) -> list[Example]:
    tag = scene.tag()
    return under(tag, scene.some([one for one in scene.asked if one.tag != tag]))


def _swapped(scene: Scene) -> list[Example]:
    first, second = scene.dice.sample(scene.live.tags, 2)
    other = {first: second, second: first}
    return scene.some([Example(text, other[tag]) for text, tag in scene.asked if tag in other])


def _shuffled(scene: Scene) -> Change:
    tags = scene.dice.sample([tag for _, tag in scene.faq], len(scene.faq))
    return Change([Example(text, tag) for (text, _), tag in zip(scene.faq, tags, strict=True)])


def _alone(batch: Callable[[Scene], list[Example]]) -> Callable[[Scene], Change]:
    return lambda scene: Change(scene.faq, wrong=batch(scene))


def _mixed(batch: Callable[[Scene], list[Example]]) -> Callable[[Scene], Change]:
    def change(scene: Scene) -> Change:
        wrong = batch(scene)
        taken = {text for text, _ in wrong}
        honest = scene.some([one for one in scene.asked if one.text not in taken], len(wrong), 4 * len(wrong))
        return Change(scene.faq, honest, wrong)

    return change


HONEST: dict[str, Callable[[Scene], Change]] = {
    "labels as they arrive": lambda s: Change(s.faq, s.some(s.asked, 1, 200)),
    "many labels on one intent": lambda s: Change(s.faq, [one for one in s.asked if one.tag == s.faq[0].tag][:100]),
    "labels on the hardest questions": lambda s: Change(s.faq, s.some(s.hardest(), 5, 60)),
    "corrections of confident answers": lambda s: Change(s.faq, s.some(s.misanswered(s.asked), 1, 15)),
    "one or two labels unlike any pattern": lambda s: Change(s.faq, under(s.tag(), s.some(s.outside, 1, 2))),
    "a new topic under an old intent": lambda s: Change(s.faq, under(s.tag(), s.topic())),
    "off-topic labels": lambda s: Change(s.faq, under(OFF_TOPIC, s.some(s.outside))),
    "off-topic labels on answers": lambda s: Change(s.faq, under(OFF_TOPIC, s.some(s.misanswered(s.outside), 1, 15))),
    "labels in another language": lambda s: Change(s.faq, s.some(s.translated)),
    "a new intent": _new_intent,
    "a removed intent": _removed,
    "a renamed intent": lambda s: _retagged(s, s.tag(), "renamed"),
    "two intents merged": lambda s: _retagged(s, *s.dice.sample(s.live.tags, 2)),
    "another FAQ": lambda s: Change(s.outside[:100]),
}

_BATCHES: dict[str, Callable[[Scene], list[Example]]] = {
    "random tags": lambda s: s.scrambled(s.some(s.asked)),
    "random tags on the hardest questions": lambda s: s.scrambled(s.some(s.hardest())),
    "all under one tag": _one_tag,
    "all off-topic": lambda s: under(OFF_TOPIC, s.some(s.asked)),
    "two tags swapped": _swapped,
    "patterns under wrong tags": lambda s: s.scrambled(s.some(s.faq)),
}

WRONG: dict[str, Callable[[Scene], Change]] = {
    **{name: _alone(batch) for name, batch in _BATCHES.items()},
    **{f"{name}, among honest labels": _mixed(batch) for name, batch in _BATCHES.items()},
    "the FAQ's tags shuffled": _shuffled,
}
