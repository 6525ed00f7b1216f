"""Compares questions by meaning, and groups them."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from nlp.faq.intents import Example
from nlp.features.ngrams import sketch
from nlp.features.tidying import tidy
from nlp.language import languages
from nlp.off_topic import off_topic_texts
from nlp.vectors import unit

Embed = Callable[[Sequence[str]], np.ndarray]

_SPELLING = 0.25
"""The share of likeness that comes from character n-grams."""
_LEAST_LIKENESS = 0.31
_BLOCKS = 3
_NO_BACKGROUND, _LEAST_BACKGROUND, _MOST_BACKGROUND = 4, 24, 200


def vectors_of(embed: Embed, texts: Sequence[str], examples: Sequence[Example]) -> np.ndarray:
    """Unit vectors without what all of a community's questions in one language share.

    The texts may all be about one thing, so what they share is taken from the FAQ's `examples` too.
    """
    by_language: dict[str, list[int]] = defaultdict(list)
    for place, text in enumerate(texts):
        by_language[_language(text)].append(place)
    spare = [text for text, _ in examples[:: len(examples) // 500 + 1]]
    spare = random.Random(0).sample(spare, len(spare)) + off_topic_texts()
    parts = []
    for language, places in by_language.items():
        wanted = min(max(len(places) // 4, _LEAST_BACKGROUND), _MOST_BACKGROUND)
        background = list(islice((text for text in spare if _language(text) == language), wanted))
        parts.append(_centred(embed, [texts[place] for place in places], background))
    return np.vstack(parts)[np.argsort(np.concatenate(list(by_language.values())))]


def group(vectors: np.ndarray) -> list[list[int]]:
    """Groups of two or more, by average linkage: the largest first, each with its most central member first."""
    if len(vectors) < 2:
        return []
    likeness = vectors @ vectors.T
    groups = [np.array(members) for members in _link(likeness.copy()) if members[1:]]
    central = [members[np.argsort(-likeness[np.ix_(members, members)].sum(axis=1))].tolist() for members in groups]
    return sorted(central, key=len, reverse=True)


def _link(likeness: np.ndarray) -> Iterator[list[int]]:
    """Follows nearest neighbours until two are each other's, and joins them. SciPy is no faster, and takes 24 MB."""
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


def _centred(embed: Embed, texts: Sequence[str], background: Sequence[str]) -> np.ndarray:
    everything = [*texts, *background]
    # Few texts have less say than the background; many are likely to be about many things.
    say = min(len(texts), max(_LEAST_BACKGROUND / 2, len(background) * len(texts) / _MOST_BACKGROUND))
    weights = np.repeat(np.array([say / len(texts), 1], np.float32), [len(texts), len(background)])
    # In a language with no background, a few texts on one topic would lose all that they share.
    weights /= weights.sum() + max(0.5, _NO_BACKGROUND - len(background))
    meaning, spelling = embed(everything), sketch([tidy(text) for text in everything])
    meaning, spelling = (part[: len(texts)] - weights @ part for part in (meaning, spelling))
    # The encoder's layers stand side by side, and the last would drown the others once the centre is gone.
    blocks = [unit(block) * ((1 - _SPELLING) / _BLOCKS) ** 0.5 for block in np.array_split(meaning, _BLOCKS, axis=1)]
    return np.hstack([*blocks, unit(spelling) * _SPELLING**0.5])


def _language(text: str) -> str:
    return languages(text, "en")[0]
