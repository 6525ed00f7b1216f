"""The `myna` command. Its modules import what is slow inside their functions, so that `--help` is quick."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli import (
    backup,
    dashboard,
    draft,
    evaluate,
    generator,
    history,
    log,
    model,
    search,
    serve,
    setup,
    tokenize,
    transfer,
)
from bot.cli.output import explained, say

cli = typer.Typer(
    help="A Telegram and Discord bot that answers a community's repeated questions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

cli.command("run")(serve.run)
cli.command("chat")(serve.chat)
cli.command("init")(setup.init)
cli.command("train")(model.train)
cli.command("classify")(model.classify)
cli.command("search")(search.search)
cli.command("draft")(draft.draft)
cli.command("eval")(evaluate.evaluate)
cli.command("tokenize")(tokenize.tokenize)
cli.command("log")(log.log)
cli.command("label")(log.label)
cli.command("import")(transfer.import_file)
cli.command("export")(transfer.export_file)
cli.command("history")(history.history)
cli.command("undo")(history.undo)
cli.command("rename")(history.rename)
cli.command("dashboard")(dashboard.dashboard)
cli.command("doctor")(setup.doctor)
cli.command("backup")(backup.backup)
cli.command("restore")(backup.restore)
cli.command("move")(backup.move)
cli.add_typer(generator.commands, name="generator")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("myna-bot"))
        raise typer.Exit


@cli.callback()
def _options(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings, instead of ./config.toml.")] = None,
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    context.obj = config


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        cli(prog_name="myna")
    except Exception as error:
        say(explained(error))
        sys.exit(1)
