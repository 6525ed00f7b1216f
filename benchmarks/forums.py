"""An FAQ with one question an entry, and the long posts, near misses and chatter that a community sends it."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Bench, Row
from bot.conversation.choosing import MOST_SUGGESTIONS, PLAUSIBLE
from nlp.calibration import Guess
from nlp.classifier import Classifier
from nlp.faq.intents import ANY_LANGUAGE, OFF_TOPIC, Example, Faq, Intent
from nlp.settings import ModelSettings
from nlp.training import train

COMMUNITIES = Path(__file__).with_name("communities")


class Message(NamedTuple):
    text: str
    tags: Sequence[str]
    kind: str
    """post, short, foreign or double if the FAQ covers it; else uncovered, opposite or chatter."""


@dataclass(frozen=True)
class Trial:
    name: str
    examples: Sequence[Example]
    messages: Sequence[Message]
    answers: Sequence[Example] = ()

    def classifier(self, settings: ModelSettings) -> Classifier:
        return Classifier(train(self.examples, settings, answers=self.answers), settings)

    def outcomes(self) -> list[tuple[Message, Guess]]:
        guesses = self.classifier(ModelSettings()).classify([message.text for message in self.messages])
        return list(zip(self.messages, guesses, strict=True))


def run(bench: Bench) -> Iterator[Row]:
    forums = [bench.data / name for name in bench.chosen(["support_ytdl", "support_ripgrep"])]
    for source, wordings in (("the page", False), ("with wordings", True)):
        outcomes = {folder.name: forum(folder, wordings=wordings).outcomes() for folder in forums}
        for name, each in (outcomes | {"both": sum(outcomes.values(), [])}).items():  # noqa: RUF017
            yield {"Set": name, "From": source} | shares(each)
    for name in bench.chosen(["faq_stack", "long_meqsum"]):
        yield {"Set": name, "From": "the page"} | shares(rephrased(bench, name, "test").outcomes())


def forum(folder: Path, *, wordings: bool) -> Trial:
    examples, answers = _faq(folder)
    examples += [Example(row["text"], row["intent"]) for row in _rows(folder / "wordings.csv")] if wordings else []
    messages = [
        Message(f"{row['title']}\n{row['text']}".strip(), row["intent"].replace("+", "|").split("|"), row["kind"])
        for row in _rows(folder / "messages.csv")
    ]
    return Trial(folder.name + " with wordings" * wordings, examples, messages, answers)


def rephrased(bench: Bench, name: str, part: str) -> Trial:
    examples, answers = _faq(bench.data / name)
    return Trial(name, examples, as_messages(bench.examples(name, part) + bench.examples(name, f"oos_{part}")), answers)


def as_messages(examples: Sequence[Example]) -> list[Message]:
    return [Message(text, [tag], "uncovered" if tag == OFF_TOPIC else "post") for text, tag in examples]


def shares(outcomes: Sequence[tuple[Message, Guess]]) -> Row:
    def share(kinds: str, counts) -> str:
        hits = [counts(message.tags, guess) for message, guess in outcomes if message.kind in kinds.split()]
        return f"{100 * sum(hits) / len(hits):.1f}" if hits else ""

    def answered(guess: Guess) -> set[str]:
        return {guess.tag, *guess.also} if guess.decision == "answer" else set()

    def offered(guess: Guess) -> set[str]:
        likely = [tag for tag, score in guess.ranking[:MOST_SUGGESTIONS] if score >= PLAUSIBLE * guess.ranking[0][1]]
        return set(likely) if guess.decision == "suggest" else answered(guess)

    return {
        "Top": share("post", lambda tags, guess: guess.tag in tags),
        "Helped": share("post", lambda tags, guess: not offered(guess).isdisjoint(tags)),
        "Right": share("post", lambda tags, guess: guess.decision == "answer" and guess.tag in tags),
        "Wrong": share("post", lambda tags, guess: not answered(guess) <= set(tags)),
        "Butts in": share("uncovered", lambda _, guess: guess.decision == "answer"),
        "Suggests in vain": share("uncovered", lambda _, guess: guess.decision == "suggest"),
        "On near misses": share("opposite chatter", lambda _, guess: guess.decision == "answer"),
        "If overheard": share("uncovered opposite chatter", lambda _, guess: guess.certain),
        "Short, right": share("short", lambda tags, guess: guess.decision == "answer" and guess.tag in tags),
        "Foreign, helped": share("foreign", lambda tags, guess: not offered(guess).isdisjoint(tags)),
        "Two answers": share("double", lambda tags, guess: answered(guess) == set(tags)),
    }


def _faq(folder: Path) -> tuple[list[Example], list[Example]]:
    rows = _rows(folder / "faq.csv")
    faq = Faq({row["tag"]: Intent(row["tag"], (row["question"],), {ANY_LANGUAGE: (row["answer"],)}) for row in rows})
    return faq.examples(), faq.answers()


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
