"""`myna eval`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.base import well_formed
from bot.cli.output import one_line, print_json, say
from bot.cli.session import open_myna
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.app import Myna
    from nlp.evaluation.advice import Advice
    from nlp.evaluation.comparison import Trial
    from nlp.evaluation.measures import Measures
    from nlp.faq.intents import Example
    from nlp.settings import ModelSettings

_SHOWN = 10
_HELD_OUT = (
    "Each pattern is guessed as if it were missing from the FAQ. "
    "The live bot has them all and does better, most of all for intents with few patterns."
)


def evaluate(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A text,intent CSV; the intent oos marks off-topic rows.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object, with shares from 0 to 1.")] = False,
    compare: Annotated[bool, typer.Option("--compare", help="Train every kind, and show them side by side.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Also write a page of charts.")] = None,
) -> None:
    """Score the model on FILE, or cross-validate the FAQ and advise on it."""
    from bot.training.examples import trainable
    from nlp.evaluation.advice import advise
    from nlp.evaluation.measures import measure
    from nlp.evaluation.validation import cross_validate
    from nlp.formats import read_examples

    _check_report_name(report)
    tests = read_examples(file) if file else None
    needs_model = bool(report) or not compare
    with open_myna(context, trained=needs_model) as app:
        examples = [example.pair for example in trainable(app.kb, app.settings)]
        trials = _compare_kinds(examples, tests, app.settings.model, as_json) if compare else []
        if not needs_model:
            return
        if tests is not None:
            outcomes = list(zip(tests, app.kb.current.understand([text for text, _ in tests]), strict=True))
            advice, caveats = [], list(_caveats(app, tests))
        else:
            outcomes = cross_validate(examples, app.kb.current.classifier, app.settings.model, say)
            advice, caveats = advise(examples, outcomes), [_HELD_OUT]
        for caveat in caveats:
            say(one_line(caveat))
        if report:
            from nlp.report import render_report

            source = file.name if file else "the FAQ and the labels, by cross-validation"
            manifest = app.kb.current.classifier.manifest
            _write_report(report, render_report(manifest, examples, outcomes, source, advice, trials, caveats))
    if compare:
        return
    measures = measure(outcomes)
    if as_json:
        print_json(asdict(measures) | {"advice": [asdict(item) for item in advice]})
    else:
        for line in _describe(measures, advice):
            print(one_line(line))


def _caveats(app: Myna, tests: Sequence[Example]) -> Iterator[str]:
    from nlp.faq.intents import OFF_TOPIC

    knowledge = app.kb.current
    if strange := sorted({tag for _, tag in tests} - {*knowledge.faq.intents, OFF_TOPIC}):
        more = f" and {len(strange) - _SHOWN:,} more" if len(strange) > _SHOWN else ""
        yield f"These intents are not in the FAQ, so their rows count as wrong: {', '.join(strange[:_SHOWN])}{more}."
    if known := sum(knowledge.known(text) is not None for text, _ in tests):
        yield f"{known:,} of the {len(tests):,} rows equal a pattern or a label, so they are no test of the model."


def _describe(measures: Measures, advice: Sequence[Advice]) -> Iterator[str]:
    yield f"{measures.on_topic:,} on-topic and {measures.off_topic:,} off-topic messages"
    for name, share, meaning in (
        ("Accuracy", measures.accuracy, "the best guess is right"),
        ("Macro F1", measures.macro_f1, "the same, with each intent counting equally"),
        ("Answered right", measures.answered_right, "on-topic messages that get their answer"),
        ("Answered wrong", measures.answered_wrong, "on-topic messages that get another answer"),
        ("Butts in", measures.butts_in, "off-topic messages that get an answer"),
        ("  if overheard", measures.butts_in_overheard, "the same, in a group that the bot listens to"),
        ("Safe answers", measures.safe_answers, "answered right, were it set to butt in on 10%"),
    ):
        if share is not None:
            yield f"{name:15}{share:7.1%}  {meaning}"
    if measures.intents:
        yield from ("", "Examples  Precision  Recall    F1  Intent")
    for score in measures.intents:
        yield f"{score.examples:8}{score.precision:11.0%}{score.recall:8.0%}{score.f1:6.0%}  {score.tag}"
    if measures.confusions:
        yield from ("", "Most confused")
    for pair in measures.confusions[:_SHOWN]:
        yield f'{pair.count:4} x "{pair.tag}" taken for "{pair.guessed}"'
        yield from (f"         {text[:100]}" for text in pair.texts)
    if advice:
        yield from ("", "Advice")
    for kind in dict.fromkeys(item.kind for item in advice):
        messages = [item.message for item in advice if item.kind == kind]
        yield from (f"- {message}" for message in messages[:_SHOWN])
        if len(messages) > _SHOWN:
            yield f"  There are {len(messages) - _SHOWN} more like this, which --json lists."


def _compare_kinds(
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


def _check_report_name(path: Path | None) -> None:
    """Before the work starts, and lest `myna eval --report test.csv` overwrite the test."""
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise UserError("--report takes the name of a page to write, ending in .html, as in `--report report.html`.")


def _write_report(path: Path, page: str) -> None:
    from nlp.formats.files import replacing

    with replacing(path) as file:
        file.write(well_formed(page).encode())
    say(one_line(f"Wrote {path}. Open it in a browser."))
