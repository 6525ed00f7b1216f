"""Compares questions by meaning, and groups them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nlp.examples import Example
from nlp.ngrams import sketch
from nlp.tidying import tidy
from nlp.vectors import unit

if TYPE_CHECKING:
    from nlp.classifier import Classifier

_SPELLING = 0.25
"""The share of likeness that comes from character n-grams."""
_LEAST_LIKENESS = 0.35
_BACKGROUND = 30
_ENOUGH = 200
"""From this many texts on, they are their own background."""


def vectors_of(classifier: "Classifier", texts: Sequence[str], examples: Sequence[Example]) -> np.ndarray:
    """Unit vectors without what all of a community's questions share, such as their language and trade.

    Where the texts are few, and may all be about one thing, some of the FAQ's `examples` show what that is.
    """
    background = [text for text, _ in examples[:: len(examples) // _BACKGROUND + 1]] if len(texts) < _ENOUGH else []
    everything = [*texts, *background]
    meaning, spelling = classifier.embed(everything), sketch([tidy(text) for text in everything])
    weights = _rarity(meaning)
    parts = (1 - _SPELLING, meaning), (_SPELLING, spelling)
    return np.hstack([share**0.5 * unit(part[: len(texts)] - weights @ part) for share, part in parts])


def group(vectors: np.ndarray) -> list[list[int]]:
    """Groups of two or more, by average linkage: the largest first, each with its most central member first."""
    if len(vectors) < 2:
        return []
    likeness = vectors @ vectors.T
    groups = [np.array(members) for members in _link(likeness.copy()) if members[1:]]
    central = [members[np.argsort(-likeness[np.ix_(members, members)].sum(axis=1))].tolist() for members in groups]
    return sorted(central, key=len, reverse=True)


def _link(likeness: np.ndarray) -> Iterator[list[int]]:
    """Follows nearest neighbours until two are each other's, and joins them. SciPy would cost the server 40 MB."""
    groups = {place: [place] for place in range(len(likeness))}
    np.fill_diagonal(likeness, -np.inf)
    chain: list[int] = []
    while groups:
        chain = chain or [next(iter(groups))]
        last = chain.pop()
        nearest = int(likeness[last].argmax())
        if not likeness[last, nearest] >= _LEAST_LIKENESS:
            yield groups.pop(last)
        elif chain and likeness[last, chain[-1]] == likeness[last, nearest]:
            kept = chain.pop()
            share = len(groups[last]) / (len(groups[last]) + len(groups[kept]))
            likeness[kept] = likeness[:, kept] = share * likeness[last] + (1 - share) * likeness[kept]
            groups[kept] += groups.pop(last)
        else:
            chain += [last, nearest]
            continue
        likeness[:, last] = -np.inf


def _rarity(vectors: np.ndarray) -> np.ndarray:
    """Weights for a mean in which a topic counts once, however often it was asked about."""
    weights = 1 / np.maximum((vectors @ vectors.T > 0.7).sum(axis=1, dtype=np.float32), 1)
    return np.asarray(weights / (weights.sum() + 1))
