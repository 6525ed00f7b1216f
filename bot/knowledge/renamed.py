"""A model keeps the tags that it was trained with. Here it answers under today's, from the moment of a rename."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace

from nlp.calibration import Guess
from nlp.classifier import Classifier
from nlp.faq.intents import OFF_TOPIC
from nlp.lookup import LookUp
from nlp.settings import ModelSettings
from nlp.vectors import Frozen


class RenamedClassifier(Classifier):
    def __init__(self, archive: bytes, settings: ModelSettings, names: Mapping[str, str]) -> None:
        super().__init__(archive, settings)
        self.names = names
        """Today's tag for each one that has changed."""

    def classify(
        self, texts: Sequence[str], blocked: Sequence[Collection[str]] | None = None, look_up: LookUp | None = None
    ) -> list[Guess]:
        if not (names := self.names):
            return super().classify(texts, blocked, look_up)
        blocked = blocked and [
            [tag for tag in self.tags if names.get(tag, tag) in tags] if tags else () for tags in blocked
        ]
        return [
            _renamed(guess, names) for guess in super().classify(texts, blocked, look_up and self._as_trained(look_up))
        ]

    def _as_trained(self, look_up: LookUp) -> LookUp:
        """Labels hold today's tags."""
        names = self.names
        trained = {names.get(tag, tag): tag for tag in (*self.tags, OFF_TOPIC)}

        def support(text: str, frozen: Frozen, guess: Guess, usable: Callable[[str], bool]) -> dict[str, float]:
            tags = trained | {names.get(guess.tag, guess.tag): guess.tag}
            found = look_up(text, frozen, _renamed(guess, names), lambda tag: tag in tags and usable(tags[tag]))
            return {tags[tag]: weight for tag, weight in found.items()}

        return support

    def classify_unseen(self, texts: Sequence[str]) -> list[Guess | None]:
        # It calls `classify` for some texts, whose guesses must not be renamed twice.
        as_trained = copy(self)
        as_trained.names = {}
        return [guess and _renamed(guess, self.names) for guess in Classifier.classify_unseen(as_trained, texts)]


def _renamed(guess: Guess, names: Mapping[str, str]) -> Guess:
    """Intents that were merged stand once, with the better score."""
    ranking: dict[str, float] = {}
    for tag, score in guess.ranking:
        ranking.setdefault(names.get(tag, tag), score)
    best, *also = dict.fromkeys(names.get(tag, tag) for tag in (guess.tag, *guess.also))
    return replace(guess, tag=best, ranking=tuple(ranking.items()), also=tuple(also))
