"""Each kind of model at default settings, measured as `myna eval --compare` does."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row
from nlp.evaluation.comparison import KINDS, try_kind
from nlp.settings import ModelSettings

SETS = {"ko_intent": "train", "hint3_sofmattress": "train", "clinc150": "train_10", "massive_zh": "train_10"}


def run(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(SETS):
        split = bench.examples(name, SETS[name]), bench.examples(name, "test") + bench.examples(name, "oos_test")
        for kind in KINDS:
            trial = try_kind([split], ModelSettings(kind=kind), lambda _: None)
            measures = trial.measures
            shares = {
                "Accuracy": measures.accuracy,
                "Answered right": measures.answered_right,
                "Answered wrong": measures.answered_wrong,
                "Butts in": measures.butts_in,
            }
            yield {
                "Set": name,
                "Kind": kind,
                **{heading: share and 100 * share for heading, share in shares.items()},
                "Training (s)": trial.training_seconds,
                "One message (ms)": trial.latency_ms,
            }
