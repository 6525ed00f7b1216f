"""The default kind: a message's likeness to stored examples, in meaning and in spelling, and a learned read-out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

import numpy as np

from nlp.features.ngrams import NgramIndex
from nlp.features.spelling import Speller, common_words, strangeness
from nlp.features.tidying import tidy
from nlp.models import Fitted, Job, Reader
from nlp.models.semantic.encoders import Meanings, encode, language_of
from nlp.off_topic import off_topic_texts
from nlp.settings import ModelSettings
from nlp.text import normalise

_FLOOR = 0.27
_FLOOR_FOR_SPELLING_ALONE = 0.21
_FOREIGN_BOOST = 1.4
_LEAST_BOOST = 0.3
_FAMILIAR = 0.4
_SHORT = 4
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d]{3}|[\u3040-\ud7a3]{2}")


def fit(job: Job) -> Fitted:
    own = [_plain(text) for text in job.texts]
    names = _tag_names(job.tags, set(own))
    spoken = _main_languages(job)
    # Sentences in another language would teach that the language itself is off-topic.
    background = [_plain(text) for text in off_topic_texts() if len(text) <= _SHORT or not _is_foreign(text, spoken)]
    texts = [*own, *names.values(), *background]
    labels = np.array([*job.labels, *names, *[len(job.tags)] * len(background)])
    # Importing TensorFlow takes as long as encoding a large FAQ, so the two share the time.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "nlp.models.backend")
        layers, emphasis, pipeline, arrays = encode(texts, job)
        job.progress(f"Training on {len(own):,} examples")

    from nlp.models.semantic.network import Likeness
    from nlp.models.semantic.ridge import fit_read_out

    # What is off-topic nearly everywhere may be this FAQ's subject, or its way of saying yes.
    built_in = np.arange(len(texts) - len(background), len(texts))
    kept = np.delete(np.arange(len(texts)), Likeness(texts, layers, emphasis, labels).related(built_in, len(job.tags)))
    texts, layers, labels = [texts[row] for row in kept], layers[kept], labels[kept]
    likeness = Likeness(texts, layers, emphasis, labels)
    read_out = fit_read_out(likeness.of, likeness.stored, labels, job.classes)
    return Fitted(
        likeness.network(read_out.weights),
        pipeline | {"languages": spoken, "words": common_words(own)},
        np.arange(len(own)),
        read_out.held_out[: len(own)],
        arrays | likeness.index._asdict(),
        floor=_FLOOR if layers.size else _FLOOR_FOR_SPELLING_ALONE,
        strangers=read_out.strangers[read_out.stranger_rows < len(own)],
    )


def reader(pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader:
    index = NgramIndex(*(arrays[name] for name in NgramIndex._fields))
    meanings = Meanings(pipeline, arrays, settings) if "encoder" in pipeline else None
    speller = Speller(pipeline["words"], meanings.encoder.count_pieces if meanings else lambda _: 1)

    def read(texts: Sequence[str]) -> dict[str, np.ndarray]:
        texts = [speller.mend(_plain(text)) for text in texts]
        spelling = index.cosines(texts)
        if not meanings:
            return {"spelling": spelling}
        encoders = [meanings.encoder_for(text) for text in texts]
        boosts = np.empty((len(texts), 1), np.float32)
        for row, text in enumerate(texts):
            strange = strangeness(text, encoders[row].count_pieces(text))
            boosts[row] = _boost(_is_foreign(text, pipeline["languages"]), strange, spelling[row].max())
        return {"spelling": spelling, "meaning": meanings.layers(texts, encoders), "boost": boosts}

    return read


def _boost(foreign: bool, strange: float, nearest_spelling: float) -> float:
    """What a message's scores are multiplied by, so that thresholds found on the examples hold for it.

    Another language shares no spelling with the examples and lowers every score, which is made up for. Gibberish is
    held down instead, since to an encoder a few random letters are much like any other short noise, such as "hi".
    """
    ceiling = _FOREIGN_BOOST - 6 * max(strange - 0.42, 0)
    return min(_FOREIGN_BOOST if foreign else 1, max(ceiling, 1 if nearest_spelling >= _FAMILIAR else _LEAST_BOOST))


def _plain(text: str) -> str:
    """Patterns have punctuation and chat often has none, which should make no difference."""
    return normalise(text) or text


def _is_foreign(text: str, spoken: Sequence[str]) -> bool:
    return bool(spoken) and language_of(text) not in ("", *spoken)


def _main_languages(job: Job) -> list[str]:
    """Those that cover at least a third as many intents as the leading one."""
    pairs = {(language_of(text), label) for text, label in zip(job.texts, job.labels.tolist(), strict=True)}
    counts = Counter(language for language, label in pairs if language and label < len(job.tags))
    return sorted(language for language, count in counts.items() if count >= max(counts.values()) / 3)


def _tag_names(tags: Sequence[str], taken: set[str]) -> dict[int, str]:
    """A tag such as `opening_hours` is one more example of its intent, and often the most general one."""
    names = [normalise(tidy(_CAMEL_HUMP.sub(" ", tag))) for tag in tags]
    # "faq 1" and "faq 2" say nothing, and would only make their intents look alike.
    stems = [re.sub(r"[\d\s]", "", name) for name in names]
    counts = Counter(stems)
    return {
        label: name
        for label, name in enumerate(names)
        if _WORD.search(name) and counts[stems[label]] == 1 and name not in taken
    }
