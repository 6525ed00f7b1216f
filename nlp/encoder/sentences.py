"""From texts to sentence vectors."""

import mmap
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nlp import InputError
from nlp.encoder.conversion import GRAPH, PLACES, SCORER, SENTENCEPIECE, TOKENIZER, WORDS
from nlp.encoder.files import converted
from nlp.runtime import open_session
from nlp.vectors import unit

MAX_TOKENS = 128
_LONGEST_TOKEN = 16
_THREADS = min(4, os.cpu_count() or 1)
_LARGE_TABLE = 50_000_000
_ROWS_KEPT = 300
_WIDE = 768
"""From this width, even one short text is worth sharing between threads."""
_LOADING = threading.Lock()


class Encoded(NamedTuple):
    layers: np.ndarray
    """[layers, width]: the text's vector after each layer that is read."""
    tokens: np.ndarray
    """[tokens, width]: each token's vector after the last of them, without the marks of start and end."""


class _WordTable:
    """Mapped into memory. The system maps many neighbours with each row, so a large table lets go of them often."""

    def __init__(self, path: Path) -> None:
        stored = np.load(path, mmap_mode="r")
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._table = np.frombuffer(self._map, stored.dtype, offset=stored.offset).reshape(stored.shape)
        self._lets_go = len(self._map) > _LARGE_TABLE and hasattr(mmap, "MADV_DONTNEED")
        self._read = 0

    def rows(self, ids: list[int]) -> np.ndarray:
        rows = self._table[ids]
        self._read += len(ids)
        if self._lets_go and self._read > _ROWS_KEPT:
            self._read = 0
            self._map.madvise(mmap.MADV_DONTNEED)
        return rows


class Encoder:
    """Thread-safe. `load_encoder` makes one."""

    def __init__(self, folder: Path) -> None:
        self.identity = folder.name.partition("-")[0]
        """Encoders with the same identity give the same vectors."""
        self._words = _WordTable(folder / WORDS)
        self._places = np.load(folder / PLACES)
        threads = _THREADS if self._places.shape[1] >= _WIDE else 1
        self._session = open_session(str(folder / GRAPH), threads)
        self._tokenize = _tokenizer(folder)
        self.shape: tuple[int, int] = tuple(self._session.get_outputs()[0].shape[1:])
        """How many layers `layers` gives for a text, and their width."""

    def embed(self, texts: Sequence[str], tokens: int = MAX_TOKENS) -> np.ndarray:
        """The vectors of the last layer that is read, of unit length: float32 [texts, width]."""
        return unit(self.layers(texts, tokens)[:, -1])

    def layers(self, texts: Sequence[str], tokens: int = MAX_TOKENS) -> np.ndarray:
        """The vector of each text's first `tokens` after each layer that is read: float32 [texts, layers, width]."""
        result = np.empty((len(texts), *self.shape), np.float32)
        for row, encoded in enumerate(self.encode(texts, tokens)):
            result[row] = encoded.layers
        return result

    def encode(self, texts: Sequence[str], tokens: int = MAX_TOKENS) -> Iterator[Encoded]:
        # One text a run: int8 takes one scale for a whole batch, so neighbours would change each other's vectors.
        def run(text: str) -> Encoded:
            [layers], [states] = self._session.run(None, {"tokens": self._token_vectors(text, tokens)})
            return Encoded(layers, states[1:-1])

        if len(texts) == 1:
            yield run(texts[0])
        else:
            with ThreadPoolExecutor(_THREADS) as pool:
                yield from pool.map(run, texts)

    def count_pieces(self, text: str) -> int:
        """Not counting the marks of its start and end."""
        return len(self._tokenize(text)) - 2

    def _token_vectors(self, text: str, tokens: int) -> np.ndarray:
        return self._vectors_of(self._ids(text, tokens))

    def _ids(self, text: str, tokens: int) -> list[int]:
        ids = self._tokenize(text[: tokens * _LONGEST_TOKEN].encode(errors="replace").decode())
        return ids[:-1][: min(tokens, len(self._places)) - 1] + ids[-1:]

    def _vectors_of(self, ids: list[int]) -> np.ndarray:
        return np.asarray(self._words.rows(ids) + self._places[: len(ids)])[None]


class Reranker(Encoder):
    """Reads a question and a passage together, which is slower and surer than comparing their vectors."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        with np.load(folder / SCORER) as scorer:
            self._hidden, self._hidden_bias, self._last, self._last_bias, self._second_text = scorer.values()
        self._doubles_the_separator = (folder / SENTENCEPIECE).is_file()

    def fit(self, question: str, passage: str, question_tokens: int, passage_tokens: int) -> float:
        """The log-odds that the passage answers the question."""
        first = self._ids(question, question_tokens)
        second = first[-1:] * self._doubles_the_separator + self._ids(passage, passage_tokens)[1:]
        tokens = self._vectors_of(first + second)
        tokens[0, len(first) :] += self._second_text
        pooled = self._session.run(None, {"tokens": tokens})[0][0, -1]
        return float((self._last @ np.tanh(self._hidden @ pooled + self._hidden_bias) + self._last_bias)[0])


def load_encoder(name: str, progress: Callable[[str], None] = lambda _: None) -> Encoder:
    """By its name on the hub or its folder. It is downloaded and converted on first use, and loaded once a process."""
    folder = converted(name, progress)
    with _LOADING:
        return _load(folder)


@cache
def _load(folder: Path) -> Encoder:
    try:
        return Reranker(folder) if (folder / SCORER).is_file() else Encoder(folder)
    except Exception as error:  # ONNX Runtime's and the tokenizers' errors have no narrower common base.
        raise InputError(f"The converted encoder is damaged. Delete {folder}, and it is made again.") from error


def _tokenizer(folder: Path) -> Callable[[str], list[int]]:
    # Where a model has both files, SentencePiece needs a sixth of the memory.
    if (folder / SENTENCEPIECE).is_file():
        pieces = _pieces((folder / SENTENCEPIECE).read_bytes())
        # XLM-R numbers its pieces one higher, after 0 for the start, 2 for the end and 3 for an unknown piece.
        return lambda text: [0, *(piece + 1 if piece else 3 for piece in pieces.encode(text)), 2]

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)


@cache
def _pieces(model: bytes) -> Any:
    """The multilingual models all have the same pieces, which take 60 MB."""
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=model)
