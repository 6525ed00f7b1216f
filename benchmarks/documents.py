"""Quoting documents: how often the first passage is right, when the bot is sure, and what a search costs."""

import csv
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, Row
from nlp.documents.files import File, walk
from nlp.documents.passages import Passage, passages_of, words_of
from nlp.documents.search import Index, load_models, passage_terms, vectors_of

SETS = ["docs_xquad_en", "docs_xquad_zh", "docs_aws"]
OWN_QUESTIONS = Path(__file__).with_name("documents_questions.csv")
"""Model-written and model-labelled, for docs_aws, which has no validation split. Those without a page are uncovered."""

Question = dict[str, str]


def run(bench: Bench) -> Iterator[Row]:
    names = bench.chosen(SETS)
    for part in ("valid", "test"):
        for name in names:
            yield _scored(name, part, _indexed(bench.data / name)[0], _questions(bench.data / name, part))
        if {"docs_xquad_en", "docs_xquad_zh"} <= set(names):
            english, chinese = (_questions(bench.data / f"docs_xquad_{code}", part) for code in ("en", "zh"))
            across = [{**ours, "text": theirs["text"]} for ours, theirs in zip(english, chinese, strict=True)]
            yield _scored("English pages, Chinese questions", part, _indexed(bench.data / "docs_xquad_en")[0], across)
    if "docs_aws" in names:
        yield from _costs(bench.data / "docs_aws")


@cache
def _indexed(folder: Path) -> tuple[Index, np.ndarray, Row]:
    models, started = load_models(), time.process_time()
    passages = [passage for file in walk(folder / "docs") if isinstance(file, File) for passage in passages_of(file)]
    read = time.process_time()
    vectors = vectors_of(models.encoder, passages)
    seconds = {"Reading, CPU s": read - started, "Encoding, CPU s": time.process_time() - read}
    return Index(models, passages, vectors, [passage_terms(passage) for passage in passages]), vectors, seconds


def _questions(folder: Path, part: str) -> list[Question]:
    paths = [folder / f"{part}.csv", folder / f"oos_{part}.csv"]
    paths = paths if paths[0].exists() else [OWN_QUESTIONS]
    return [row for path in paths for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines(True))]


def _scored(name: str, part: str, index: Index, questions: Sequence[Question]) -> Row:
    def is_right(question: Question, passage: Passage) -> bool:
        """On docs_aws the answers are not the page's own words, so only the page counts."""
        holds_it = name == "docs_aws" or question["answer"] in words_of(passage.text)
        return f"/{passage.page}".endswith(f"/{question['page']}") and holds_it

    started = time.process_time()
    found = [index.search(question["text"]) for question in questions]
    seconds = time.process_time() - started
    covered = np.array([bool(question["page"]) for question in questions])
    right = np.array([is_right(q, one.passages[0]) for q, one in zip(questions, found, strict=True)])
    offered = np.array([any(is_right(q, p) for p in one.likely) for q, one in zip(questions, found, strict=True)])
    sure, evidence = np.array([one.sure for one in found]), np.array([one.evidence for one in found])
    safe = evidence > np.percentile(evidence[~covered], 90)
    return {
        "Set": name,
        "Part": part,
        "First right": 100 * right[covered].mean(),
        "Right": 100 * (right & sure)[covered].mean(),
        "Wrong": 100 * (~right & sure)[covered].mean(),
        "Butts in": 100 * sure[~covered].mean(),
        "Quoted or offered": 100 * np.where(sure, right, offered)[covered].mean(),
        "Safe": 100 * (right & safe)[covered].mean(),
        "Search, CPU ms": 1000 * seconds / len(questions),
    }


def _costs(folder: Path) -> Iterator[Row]:
    """Ten times the size is ten copies that count as different texts. Encoding is linear, so it is not done again."""
    index, vectors, seconds = _indexed(folder)
    terms = [passage_terms(passage) for passage in index.passages]
    noise = np.random.default_rng(0)
    for copies in (1, 10):
        passages = [replace(one, text=one.text + " " * copy) for copy in range(copies) for one in index.passages]
        spread = [vectors + noise.normal(0, 0.01 * bool(copy), vectors.shape).astype("f2") for copy in range(copies)]
        started = time.process_time()
        large = Index(load_models(), passages, np.concatenate(spread), terms * copies)
        built, times = time.process_time() - started, []
        for question in _questions(folder, "valid"):
            started = time.process_time()
            large.search(question["text"])
            times.append(1000 * (time.process_time() - started))
        yield {
            "Passages": len(passages),
            **(seconds if copies == 1 else dict.fromkeys(seconds)),
            "Building the index, CPU s": built,
            "Search p50, CPU ms": statistics.median(times),
            "Slowest, CPU ms": max(times),
        }
