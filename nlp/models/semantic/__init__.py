"""The default kind: a message's likeness to stored examples, in meaning and in spelling, and a learned read-out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nlp.features.ngrams import NgramIndex
from nlp.features.posts import ONE_LINE, width
from nlp.features.spelling import Speller, common_words, strangeness
from nlp.features.tidying import tidy
from nlp.models import Fitted, Job, Reader, Reading
from nlp.models.semantic.confidence import calibration, faq_clues
from nlp.models.semantic.encoders import Encoders, encode, english_encoder, language_of
from nlp.models.semantic.remarks import RemarkProbe, remarks_and_requests
from nlp.models.semantic.vocabulary import Vocabulary
from nlp.off_topic import off_topic_texts
from nlp.settings import NO_ENCODER, ModelSettings
from nlp.text import normalise

Arrays = TypeVar("Arrays", bound=NamedTuple)

_FOREIGN_BOOST = 1.2
_LEAST_BOOST = 0.3
_FAMILIAR = 0.4
_SHORT = 4
_LONGEST_GIBBERISH = 8
"""In words. A longer text that is as strange is a pasted log."""
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d]{3}|[\u3040-\ud7a3]{2}")


def fit(job: Job) -> Fitted:
    # Importing TensorFlow takes as long as encoding a large FAQ, so the two share the time.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(import_module, "nlp.models.backend")
        own, spoken, english = [_plain(text) for text in job.texts], _main_languages(job), english_encoder(job)
        names = _tag_names(job.tags, set(own))
        # Sentences in another language would teach that the language itself is off-topic.
        background = [text for text in off_topic_texts() if len(text) <= _SHORT or not _is_foreign(text, spoken)]
        probed = _probed_lines(job.settings, spoken)
        added = [*((name, label) for label, name in names.items()), *job.answers]
        added += [(text, len(job.tags)) for text in (*background, *probed)]
        texts = [*own, *(_plain(text) for text, _ in added)]
        labels = np.array([*job.labels, *(label for _, label in added)])
        layers, emphasis, pipeline, arrays = encode(texts, labels, english, job)
        job.progress(f"Training on {len(own):,} examples")

    from nlp.models.semantic.network import Likeness
    from nlp.models.semantic.ridge import fit_read_out

    end = len(texts) - len(probed)
    if probed:
        remarks = np.array(list(probed.values()))
        arrays |= RemarkProbe.fit(layers[end:], remarks, layers[: len(own)], job.labels, job.classes)._asdict()
    # Seen from the middle of all subjects, the texts of one FAQ are alike, and a question about none of them is not.
    built_in = np.arange(end - len(background), end)
    centre = layers[built_in].mean(axis=0, dtype=np.float32)

    if layers.size:
        arrays["faq_centre"] = layers[labels < len(job.tags)].mean(axis=0, dtype=np.float32)

    def likeness_among(rows: np.ndarray) -> Likeness:
        return Likeness([texts[row] for row in rows], layers[rows], emphasis, centre, labels[rows])

    # What is off-topic nearly everywhere may be this FAQ's subject, or its way of saying yes.
    kept = np.delete(np.arange(end), likeness_among(np.arange(end)).related(built_in, len(job.tags)))
    likeness = likeness_among(kept)
    read_out = fit_read_out(likeness.of, likeness.stored, labels[kept], job.classes)
    held_out, on_topic = read_out.held_out[: len(own)], job.labels < len(job.tags)
    baseline = faq_clues(
        read_out.held_out[labels[kept] < len(job.tags)],
        read_out.strangers[read_out.stranger_rows < len(own)],
        held_out[~on_topic],
        job.labels[on_topic],
    )
    return Fitted(
        likeness.network(read_out.weights),
        pipeline | {"languages": spoken, "words": common_words([*own, *(text for text, _ in job.answers)])},
        np.arange(len(own)),
        held_out,
        calibration("english" if english else "multilingual" if layers.size else "spelling", baseline),
        calibration("english_tokens", baseline) if english else None,
        arrays | likeness.index._asdict(),
    )


def reader(pipeline: dict[str, Any], arrays: Mapping[str, np.ndarray], settings: ModelSettings) -> Reader:
    index = NgramIndex(*(arrays[name] for name in NgramIndex._fields))
    vocabulary, probe = _stored(Vocabulary, arrays), _stored(RemarkProbe, arrays)
    encoders = Encoders(pipeline, arrays, settings) if "encoder" in pipeline else None
    speller = Speller(pipeline["words"], encoders.main.count_pieces if encoders else lambda _: 1)

    def read(texts: Sequence[str]) -> Reading:
        texts = [text if width(text) > ONE_LINE else speller.mend(_plain(text)) for text in texts]
        spelling = index.cosines(texts)
        if not encoders:
            return Reading({"spelling": spelling})
        chosen = [encoders.encoder_for(text) for text in texts]
        foreign = [_is_foreign(text, pipeline["languages"]) for text in texts]
        boosts = np.empty((len(texts), 1), np.float32)
        for row, text in enumerate(texts):
            strange = strangeness(text, chosen[row].count_pieces(text)) if text.count(" ") < _LONGEST_GIBBERISH else 0
            boosts[row] = _boost(foreign[row], strange, spelling[row].max())
        layers, tokens, frozen = encoders.encode(texts, chosen)
        frozen = [one._replace(foreign=True) if other else one for one, other in zip(frozen, foreign, strict=True)]

        def clues(row: int, guessed: int) -> dict[str, float]:
            return vocabulary.clues(tokens[row], guessed) if vocabulary and row in tokens else {}

        def is_remark(row: int, guessed: int) -> bool:
            return bool(probe and row in tokens and probe.is_remark(layers[row], guessed))

        return Reading({"spelling": spelling, "meaning": layers, "boost": boosts}, clues, is_remark, frozen)

    return read


def _stored(kind: type[Arrays], arrays: Mapping[str, np.ndarray]) -> Arrays | None:
    return kind._make(arrays[name] for name in kind._fields) if kind._fields[0] in arrays else None


def _probed_lines(settings: ModelSettings, spoken: Sequence[str]) -> dict[str, bool]:
    """Those in the FAQ's languages and in English, which a multilingual encoder carries over to the others."""
    lines = {} if settings.encoder == NO_ENCODER else remarks_and_requests()
    return {tidy(text): remark for text, remark in lines.items() if text.isascii() or language_of(text) in spoken}


def _boost(foreign: bool, strange: float, nearest_spelling: float) -> float:
    """What a message's scores are multiplied by, so that thresholds found on the examples hold for it.

    Another language shares no spelling with the examples and lowers every score, which is made up for. Gibberish is
    held down instead, since to an encoder a few random letters are much like any other short noise, such as "hi".
    """
    ceiling = 1.4 - 6 * max(strange - 0.42, 0)
    return min(_FOREIGN_BOOST if foreign else 1, max(ceiling, 1 if nearest_spelling >= _FAMILIAR else _LEAST_BOOST))


def _plain(text: str) -> str:
    """Patterns have punctuation and chat often has none, which should make no difference. A post needs its own."""
    return text if width(text) > ONE_LINE else normalise(text) or text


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
