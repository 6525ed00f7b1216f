"""`myna tokenize`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import one_line, print_json, say
from bot.cli.session import open_myna

if TYPE_CHECKING:
    from bot.app import Myna
    from nlp.words.pipeline import Pipeline


def tokenize(
    context: typer.Context,
    texts: Annotated[list[str], typer.Argument(metavar="TEXT...", show_default=False)],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show each step from a text to the numbers that the pooled, lstm and cnn kinds read."""
    from nlp.features.tidying import tidy

    tidied = [tidy(text) for text in texts]
    with open_myna(context) as app:
        pipeline = _live_pipeline(app) or _new_pipeline(app, tidied)
    for text, tidy_text in zip(texts, tidied, strict=True):
        steps = {"text": text, "tidied": tidy_text} | pipeline.steps(tidy_text)
        if as_json:
            print_json(steps)
            continue
        for name, step in steps.items():
            print(one_line(f"{name:9}{step if isinstance(step, str) else ' '.join(map(str, step))}"))
        print()


def _live_pipeline(app: Myna) -> Pipeline | None:
    from bot.training.versions import due
    from nlp.words.pipeline import Pipeline

    if (
        app.settings.model.kind == "semantic"
        or due(app.kb, app.settings)
        or app.kb.current.classifier.manifest.kind == "semantic"
    ):
        return None
    return Pipeline.model_validate(app.kb.current.classifier.manifest.pipeline)


def _new_pipeline(app: Myna, texts: Sequence[str]) -> Pipeline:
    from bot.training.examples import trainable
    from nlp.features.tidying import tidy
    from nlp.words.pipeline import Pipeline
    from nlp.words.segmenting import languages_in

    pipeline = Pipeline.fit(
        [tidy(example.pair.text) for example in trainable(app.kb, app.settings)], app.settings.model
    )
    say("No pooled, lstm or cnn model is up to date, so the words are numbered from the FAQ and the labels.")
    return pipeline.model_copy(update={"languages": tuple({*pipeline.languages, *languages_in(texts)})})
