"""`myna eval --compare` and `myna eval --report`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.base import well_formed
from bot.cli.output import one_line, print_json, say
from bot.errors import UserError

if TYPE_CHECKING:
    from nlp.evaluation.comparison import Trial
    from nlp.examples import Example
    from nlp.settings import ModelSettings


def compare_kinds(
    examples: Sequence[Example], tests: Sequence[Example] | None, settings: ModelSettings, as_json: bool
) -> list[Trial]:
    """Prints a line for each kind. The live model stays as it is."""
    from nlp.evaluation.comparison import compare

    trials = compare(examples, tests, settings, say)
    if as_json:
        for trial in trials:
            print_json(trial.figures())
        return trials
    print(f"{trials[0].measures.on_topic:,} on-topic and {trials[0].measures.off_topic:,} off-topic messages")
    print("Kind      Accuracy  Answered right  Answered wrong  Butts in  Training  One message")
    for trial in trials:
        scored = trial.measures
        shares = (
            (scored.accuracy, 10),
            (scored.answered_right, 16),
            (scored.answered_wrong, 16),
            (scored.butts_in, 10),
        )
        cells = "".join(("-" if share is None else f"{share:.1%}").rjust(width) for share, width in shares)
        print(f"{trial.manifest.kind:8}{cells}{trial.training_seconds:8.1f} s{trial.latency_ms:10.2f} ms")
    return trials


def check_report_name(path: Path | None) -> None:
    """Before the work starts, and lest `myna eval --report test.csv` overwrite the test."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise UserError("--report takes the name of a page to write, ending in .html, as in `--report report.html`.")


def write_report(path: Path, page: str) -> None:
    from nlp.formats.files import replacing

    with replacing(path) as file:
        file.write(well_formed(page).encode())
    say(one_line(f"Wrote {path}. Open it in a browser."))
