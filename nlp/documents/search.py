"""Finds the passages that fit a question, by words and meaning together, and says whether one clearly does.

The weights and thresholds are set on the validation rows of `python -m benchmarks DATA --only documents`.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from nlp import InputError
from nlp.documents.passages import Passage, sentences_of
from nlp.documents.terms import WordIndex, terms_of
from nlp.encoder.sentences import Encoder, Reranker, load_encoder
from nlp.encoder.specs import DOCUMENTS, ENGLISH_RERANKER, MULTILINGUAL_RERANKER
from nlp.language import languages

SHOWN = 3
PASSAGE_TOKENS = 256
_QUESTION_TOKENS = 160
_ASK_TOKENS = 48
_LONGEST_QUESTION = 4000
_POST_TERMS = 60
"""A message with more terms, two to a word, is a post: a story with a question somewhere in it."""
_MOST_ASKS = 4

# A passage's score is its likeness in meaning, plus shares of the question's words that it holds and of the reranker's
# log-odds. The reranker is slow, so it reads only those that it could move to the top.
_WORDS, _RERANKER = 0.5, 0.02
_RERANKED, _WITHIN_REACH = 4, 0.08

# The evidence for the best passage is in the reranker's units. A word or two is too little to be sure of.
_LIKENESS, _USUAL_LIKENESS = 25, 0.75
_LEAD, _LONGEST_LEAD = 45, 0.15
_LENGTH, _FULL_LENGTH = 4, 20
# The more passages, the more of them nearly fit by chance. One that lacks a name in the question is about another.
_CHANCE, _FEW_PASSAGES, _MANY_PASSAGES = 1.2, 300, 6000
_MISSING_NAME = 6
SURE, LIKELY = 4.5, -3.0

_NAME = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z0-9]+")
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|https?://\S+|^[ \t]*[-*] \[[ xX]\][^\n]*", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Models:
    encoder: Encoder
    english: Reranker
    multilingual: Reranker
    """It takes twice as long."""


def load_models(progress: Callable[[str], None] = lambda _: None) -> Models:
    """They are downloaded and converted on first use."""
    specs = DOCUMENTS, ENGLISH_RERANKER, MULTILINGUAL_RERANKER
    try:
        encoder, english, multilingual = (load_encoder(spec.name, progress) for spec in specs)
    except InputError as error:  # Its second line advises a setting that only the classifier has.
        raise InputError(str(error).partition("\n")[0]) from error
    return Models(encoder, cast(Reranker, english), cast(Reranker, multilingual))


def vectors_of(encoder: Encoder, passages: Sequence[Passage]) -> np.ndarray:
    return encoder.embed([passage.searched() for passage in passages], PASSAGE_TOKENS).astype("<f2")


def passage_terms(passage: Passage) -> np.ndarray:
    """Its headings count twice."""
    return terms_of(f"{passage.place} {passage.searched()}")


@dataclass(frozen=True)
class Found:
    passages: Sequence[Passage] = ()
    """Best first."""
    evidence: float = -math.inf
    """That the first one answers the question."""
    likely: Sequence[Passage] = ()
    """Those worth offering, one for each section."""

    @property
    def sure(self) -> bool:
        return self.evidence >= SURE


class Index:
    """Of at least one passage. Thread-safe."""

    def __init__(
        self, models: Models, passages: Sequence[Passage], vectors: np.ndarray, terms: Sequence[np.ndarray]
    ) -> None:
        self.encoder = models.encoder
        self.passages = passages
        self.words = WordIndex(terms)
        self._models = models
        self._vectors = np.asarray(vectors, np.float32)
        self._chance = _CHANCE * math.log(min(max(len(passages), _FEW_PASSAGES), _MANY_PASSAGES) / _FEW_PASSAGES)

    def search(self, message: str) -> Found:
        message = message[:_LONGEST_QUESTION]
        if not re.search(r"\w", message):
            return Found()
        asks = _asks(message)
        texts = list(dict.fromkeys([message, *asks]))
        likeness = self.encoder.embed(texts, _QUESTION_TOKENS) @ self._vectors.T
        each = likeness + _WORDS * np.array([self.words.scores(terms_of(text)) for text in texts])
        # A sentence of a post has half the say if it is closer to some passage than the whole post is.
        scores = (each[0] + each[likeness.max(axis=1).argmax()]) / 2
        rows = self._best_distinct(scores)
        asked = max(map(texts.index, asks), key=lambda text: each[text, rows[0]])

        # On a post's sentences the reranker does more harm than good, so there it only judges the best passage.
        is_post = len(texts) > 1
        reached = [row for row in rows[:_RERANKED] if scores[row] > scores[rows[0]] - _WITHIN_REACH]
        fits = {row: self._fit(texts[asked], self.passages[row]) for row in (reached[:1] if is_post else reached)}
        rows[: len(fits)] = sorted(fits, key=lambda row: -(scores[row] + _RERANKER * fits[row]))
        best = rows[0]
        closeness = (likeness[0, best] + likeness[asked, best]) / 2
        lead = scores[best] - max((scores[row] for row in rows[1:]), default=scores[best])
        evidence = _evidence(texts[asked], fits[best], float(closeness), float(lead))
        evidence -= self._chance + _MISSING_NAME * self._missing_name(texts[asked], self.passages[best])

        sections: dict[tuple[str, str], Passage] = {}
        if evidence >= LIKELY or (is_post and likeness[0, best] >= _USUAL_LIKENESS):
            for passage in (self.passages[row] for row in rows if scores[row] > scores[best] - _WITHIN_REACH):
                sections.setdefault((passage.page, passage.heading), passage)
        return Found([self.passages[row] for row in rows[:SHOWN]], evidence, list(sections.values())[:SHOWN])

    def _best_distinct(self, scores: np.ndarray) -> list[int]:
        """A manual may have one text in several places, as for each of its versions. Those are no rivals."""
        count = min(50, len(scores))
        rows = sorted(np.argpartition(-scores, count - 1)[:count].tolist(), key=lambda row: (-scores[row], row))
        distinct: dict[str, int] = {}
        for row in rows:
            distinct.setdefault(self.passages[row].text, row)
        return list(distinct.values())

    def _fit(self, ask: str, passage: Passage) -> float:
        text = passage.searched()
        reranker = self._models.english if _is_english(ask) and _is_english(text) else self._models.multilingual
        return reranker.fit(ask, text, _ASK_TOKENS, PASSAGE_TOKENS)

    def _missing_name(self, ask: str, passage: Passage) -> float:
        """From 0 to 1, how rare the rarest is. Only in English do capitals mark names, unless every word has one."""
        names = _NAME.findall(ask)
        if not _is_english(ask) or not _is_english(passage.text) or not re.search(r" [a-z]{4}", ask):
            return 0
        stems = np.array([terms_of(name)[1] for name in names], "<u4")
        missing = stems[~np.isin(stems, terms_of(f"{passage.page} {passage.searched()}"))]
        return float(self.words.rarities(missing).max(initial=0)) / math.log(2 * len(self.passages) + 2)


def _is_english(text: str) -> bool:
    return languages(text)[:1] == ("en",)


def _evidence(ask: str, fit: float, likeness: float, lead: float) -> float:
    length = min(max(len(terms_of(ask)), 1) / _FULL_LENGTH, 1)
    closeness = _LIKENESS * (likeness - _USUAL_LIKENESS)
    return fit + closeness + _LEAD * min(lead, _LONGEST_LEAD) + _LENGTH * math.log(length)


def _asks(message: str) -> list[str]:
    """A short message is its own question. A post's is likely its title, a sentence that asks, or its last one."""
    if "\n" not in message.strip() and len(terms_of(message)) <= _POST_TERMS:
        return [message]
    lines = _NOT_PROSE.sub("\n", message).splitlines()
    sentences = [part.strip() for line in lines for part in sentences_of(line) if re.search(r"\w", part)]
    asking = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    return list(dict.fromkeys([*sentences[:1], *asking[-_MOST_ASKS + 1 :], *sentences[-1:]]))[:_MOST_ASKS] or [message]
