"""`myna init` and `myna doctor`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import one_line, say


def init(
    context: typer.Context, folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", show_default=False)] = None
) -> None:
    """Write a starter config.toml and intents.json, asking for the tokens."""
    from bot.operating.starting import Terminal, initialise
    from bot.settings import DEFAULT_CONFIG

    config = folder / DEFAULT_CONFIG if folder else context.obj or DEFAULT_CONFIG
    initialise(config, Terminal(say, _ask if sys.stdin and sys.stdin.isatty() else None))


def doctor(context: typer.Context) -> None:
    """Check the config, tokens, FAQ, database and model, and say how to mend what is wrong."""
    from bot.operating.doctor import examine

    problems = 0
    for finding in examine(context.obj):
        problems += finding.level == "problem"
        print(f"{finding.level:8}{finding.subject:10}{one_line(finding.text)}", flush=True)
    if problems:
        say(f"Problems to mend: {problems}.")
        raise typer.Exit(1)


def _ask(question: str) -> str:
    return str(typer.prompt(question, "", hide_input=True, show_default=False, err=True))
