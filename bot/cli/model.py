"""`myna train` and `myna classify`."""

import codecs
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from bot.cli.output import one_line, print_json, print_markdown, say
from bot.cli.session import open_myna


def train(
    context: typer.Context,
    force: Annotated[bool, typer.Option("--force", help="Go live even if the gate refuses.")] = False,
) -> None:
    """Train on the FAQ and the labels, as /retrain does."""
    from bot.people import OPERATOR
    from bot.training.reports import describe
    from bot.training.retraining import retrain

    with open_myna(context) as app:
        if app.trainer.is_training():
            say("Waiting for another training to finish.")
        report = retrain(app.kb, app.settings, OPERATOR, "force" if force else "asked", say)
        assert report
        print_markdown(describe(app.db, report, app.catalogue.words(), private=True))
    if report.version is None:
        raise typer.Exit(1)


def classify(
    context: typer.Context,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT...]", show_default=False)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show the intent of each text, or of each line of standard input."""
    from bot.conversation.choosing import classification
    from bot.conversation.places import NOWHERE

    with open_myna(context, trained=True) as app:
        knowledge = app.kb.current
        for batch in [texts] if texts else arriving_lines():
            for text, guess in zip(batch, knowledge.understand(batch), strict=True):
                if as_json:
                    print_json(classification(app.kb, app.actions, text, guess))
                else:
                    guess = NOWHERE.confine(knowledge, text, guess)
                    print(f"{guess.decision:8}{guess.confidence:4.0%}  {one_line(guess.tag)}  {one_line(text)}")
            sys.stdout.flush()


def arriving_lines() -> Iterator[list[str]]:
    """Whatever whole lines have arrived: one at a time from a person, many at once from a file."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    unfinished: list[str] = []
    while chunk := os.read(sys.stdin.fileno(), 1 << 14):
        *lines, rest = decoder.decode(chunk).split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            yield [line.removesuffix("\r") for line in lines]
        unfinished.append(rest)
    if last := "".join(unfinished) + decoder.decode(b"", final=True):
        yield [last]
