"""How close a generator's replies come to people's, beside two baselines."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from types import SimpleNamespace
from typing import NamedTuple

from nlp.extras import import_extra
from nlp.generator.pieces import as_line
from nlp.generator.replying import Generator
from nlp.text import normalise

# Thai to Myanmar, Khmer, kana, Han and Hangul: a space does not mark off their words, or not from their endings.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_TOKEN = re.compile(f"[{_UNSPACED}]|[^ {_UNSPACED}]+")
_REPORT_EVERY = 500


class Scores(NamedTuple):
    """From 0 to 100."""

    name: str
    bleu: float
    chrf: float
    rouge_l: float
    distinct: float
    unlike_nearest: float
    """Replies that are not the nearest training prompt's."""
    new: float
    """Replies that stand nowhere in the training pairs."""


class Scorer:
    def __init__(self, references: Sequence[str]) -> None:
        sacrebleu, rouge = (
            import_extra(name, "generator", "Scoring replies") for name in ("sacrebleu", "rouge_score.rouge_scorer")
        )
        self._references = [as_line(reference) for reference in references]
        self._bleu = sacrebleu.BLEU(tokenize="char", force=True, references=[self._references])
        self._chrf = sacrebleu.CHRF(references=[self._references])
        # Its own tokenizer keeps nothing but a to z and digits.
        self._rouge = rouge.RougeScorer(["rougeL"], tokenizer=SimpleNamespace(tokenize=_tokens))

    def bleu(self, replies: Sequence[str]) -> float:
        return float(self._bleu.corpus_score(replies, None).score)

    def chrf(self, replies: Sequence[str]) -> float:
        return float(self._chrf.corpus_score(replies, None).score)

    def rouge_l(self, replies: Sequence[str]) -> float:
        pairs = zip(self._references, replies, strict=True)
        return 100 * fmean(self._rouge.score(reference, reply)["rougeL"].fmeasure for reference, reply in pairs)


def evaluate(
    generator: Generator, pairs: Sequence[tuple[str, str]], progress: Callable[[str], None] = lambda _: None
) -> list[Scores]:
    """The generator's scores, then the baselines'."""
    scorer = Scorer([reply for _, reply in pairs])
    trained = {normalise(prompt) for prompt, _ in generator.pairs}
    if seen := sum(normalise(prompt) in trained for prompt, _ in pairs):
        progress(f"The generator trained on {seen:,} of these {len(pairs):,} prompts, which flatters its scores.")
    written, nearest = [], []
    for done, (prompt, _) in enumerate(pairs, 1):
        written.append(generator.reply(prompt))
        nearest.append(generator.nearest_reply(prompt))
        if done % _REPORT_EVERY == 0:
            progress(f"Replying: {done:,} of {len(pairs):,}")
    known = Counter(reply for _, reply in generator.pairs)
    [(commonest, _)] = known.most_common(1)
    systems = {"generator": written, "most frequent reply": [commonest] * len(pairs), "nearest prompt's reply": nearest}

    def scores(replies: Sequence[str]) -> list[float]:
        return [
            scorer.bleu(replies),
            scorer.chrf(replies),
            scorer.rouge_l(replies),
            100 * len(set(replies)) / len(replies),
            100 * fmean(reply != other for reply, other in zip(replies, nearest, strict=True)),
            100 * fmean(reply not in known for reply in replies),
        ]

    return [Scores(name, *(round(score, 2) for score in scores(replies))) for name, replies in systems.items()]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(normalise(text))
