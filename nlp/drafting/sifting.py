"""Which drafts fit another intent better than their own.

Half of all honest drafts lie a little nearer to some other intent, since they avoid the FAQ's terms on purpose, and
they are the ones that teach most. So a draft goes only if another intent is ahead by a wide margin, with its own intent
described by its fellow drafts too. benchmarks/drafts.py set the margins.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from nlp.drafting.request import languages_of
from nlp.encoder.sentences import load_encoder
from nlp.encoder.specs import ENGLISH
from nlp.faq.intents import OFF_TOPIC, Example, Faq
from nlp.settings import DEFAULT_ENCODER, NO_ENCODER, ModelSettings
from nlp.vectors import unit

MARGIN = 0.2
"""By which another intent's cosine must exceed that of a draft's own."""
GROUP_MARGIN = 0.05
"""The same for the mean of an intent's drafts, against the FAQ alone. Beyond it they cannot vouch for each other."""
COVERED = 0.6
"""The cosine to an intent from which a near miss is no miss."""

_PATTERNS = 4
_ANSWER = 500
_TEAM_WEIGHT = 2
_SMALLEST_GROUP = 3
_BATCH = 500


def better_fits(
    faq: Faq, drafts: Sequence[Example], settings: ModelSettings, progress: Callable[[str], None] = lambda _: None
) -> list[str | None]:
    """For each draft, the tag of the intent that it clearly belongs to instead, if any."""
    written = [one for one in _descriptions(faq) if one.text.strip()]
    if not drafts or not written:
        return [None] * len(drafts)
    tags = list(dict.fromkeys(tag for _, tag in (*written, *drafts) if tag != OFF_TOPIC))
    columns = {tag: column for column, tag in enumerate((*tags, OFF_TOPIC))}
    owners = np.array([columns[tag] for _, tag in (*written, *drafts)])
    spaces = _spaces([text for text, _ in (*written, *drafts)], _encoder_for(faq, settings), progress)
    by_team = np.arange(len(owners)) < len(written)
    own = owners[~by_team]

    def cosines(weights: np.ndarray) -> Iterator[np.ndarray]:
        return _cosines(spaces, owners, weights, len(tags), len(written))

    means = np.zeros((len(columns), len(tags)))
    nearest: list[tuple[int, float]] = []
    for tag, row in zip(own, cosines(by_team * 1.0), strict=True):
        means[tag] += row
        nearest.append((int(row.argmax()), row.max()))
    sizes = np.bincount(own, minlength=len(columns))[:-1]
    strays = (sizes >= _SMALLEST_GROUP) & (means[:-1].max(axis=1) - means.diagonal() > GROUP_MARGIN * sizes)

    def verdict(tag: int, row: np.ndarray, by_faq: int, fit: float) -> str | None:
        if tag == len(tags):
            return tags[by_faq] if fit > COVERED else None
        if strays[tag]:
            return tags[by_faq] if by_faq != tag else None
        return tags[row.argmax()] if row.max() - row[tag] > MARGIN else None

    rows = cosines(np.where(by_team, _TEAM_WEIGHT, ~np.append(strays, True)[owners]))
    return [verdict(tag, row, *best) for tag, row, best in zip(own, rows, nearest, strict=True)]


def _descriptions(faq: Faq) -> Iterator[Example]:
    for tag, intent in faq.intents.items():
        if tag != OFF_TOPIC:
            answers = [texts[0][:_ANSWER] for texts in intent.responses.values() if texts]
            yield from (Example(text, tag) for text in (*intent.patterns[:_PATTERNS], *answers[:1]))


def _encoder_for(faq: Faq, settings: ModelSettings) -> str:
    return ENGLISH.name if settings.encoder == DEFAULT_ENCODER and languages_of(faq) == ["en"] else settings.encoder


def _spaces(texts: Sequence[str], encoder: str, progress: Callable[[str], None]) -> list[Any]:
    """The texts as unit vectors of their spelling, and of their meaning if there is an encoder."""
    spelling = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32)
    spaces = [spelling.fit_transform(texts)]
    if encoder != NO_ENCODER:
        meaning = unit(load_encoder(encoder, progress).layers(texts).reshape(len(texts), -1))
        spaces.append(unit(meaning - meaning.mean(axis=0)))
    return spaces


def _cosines(
    spaces: Sequence[Any], owners: np.ndarray, weights: np.ndarray, intents: int, first: int
) -> Iterator[np.ndarray]:
    """From the `first` text on, each one's cosine to every intent's weighted sum of texts, less its own share."""
    places = np.arange(len(owners))
    members = sparse.csr_matrix((weights, (owners, places)), (intents + 1, len(owners)), np.float32)[:-1]
    sums = [members @ space for space in spaces]
    squares = sum(np.asarray(sparse.csr_matrix(one).power(2).sum(axis=1)).ravel() for one in sums) / len(spaces)
    for start in range(first, len(owners), _BATCH):
        batch = slice(start, start + _BATCH)
        products = (space[batch] @ one.T for space, one in zip(spaces, sums, strict=True))
        dots = sum(one.toarray() if sparse.issparse(one) else one for one in products) / len(spaces)
        for row, owner, weight in zip(np.asarray(dots), owners[batch], weights[batch], strict=True):
            lengths = np.array(squares)
            if weight:
                lengths[owner] += weight * (weight - 2 * row[owner])
                row[owner] -= weight
            yield row / np.sqrt(np.maximum(lengths, 1e-6))
