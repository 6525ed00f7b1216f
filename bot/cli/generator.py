"""`myna generator`: training, scoring and trying the reply generator."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import one_line, print_json, say
from bot.cli.session import read_settings
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.store.database import Database

CHECKPOINT = "generator-checkpoint.npz"

Pairs = Annotated[Path, typer.Argument(metavar="FILE", help="A table with the columns prompt and reply.")]

commands = typer.Typer(help="Train, score and try the reply generator.", no_args_is_help=True)


@commands.command("train")
def train(
    context: typer.Context,
    file: Pairs,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the file. By default, by its size.")] = None,
) -> None:
    """Learn to reply from pairs. After an interruption, the same command resumes."""
    from bot.store import generator as stored
    from nlp.formats import read_pairs

    pairs = read_pairs(file)
    with _opened(context) as (db, settings), db.lock("generator", wait=False) as ours:
        if not ours:
            raise UserError("Another reply generator is being trained. Try again when it has finished.")
        from nlp.generator import training

        checkpoint = settings.data_dir / CHECKPOINT
        archive = training.train(pairs, settings.model.encoder, checkpoint, epochs, say)
        packed = archive.pack()
        with db.write() as connection:
            stored.replace(connection, packed)
        checkpoint.unlink(missing_ok=True)
    print(f"Trained the reply generator on {len(archive.pairs):,} pairs. Try it with `myna generator chat`.")
    if not settings.generator.enabled:
        print("For the bot to use it, put enabled = true under [generator] in the settings.")


@commands.command("eval")
def evaluate(
    context: typer.Context,
    file: Pairs,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Score the replies to unseen prompts, beside two baselines."""
    from bot.conversation.small_talk import load_generator
    from nlp.formats import read_pairs
    from nlp.generator import scoring

    pairs = read_pairs(file)
    with _opened(context) as (db, settings):
        rows = scoring.evaluate(load_generator(db, settings), pairs, say)
    if as_json:
        for row in rows:
            print_json(row._asdict())
        return
    headings = ("BLEU", "chrF", "ROUGE-L", "Distinct", "Unlike nearest", "New")
    widths = [max(len(heading), 5) + 2 for heading in headings]
    print(" " * 22 + "".join(map(str.rjust, headings, widths)))
    for row in rows:
        print(row.name.ljust(22) + "".join(f"{score:{width}.1f}" for score, width in zip(row[1:], widths, strict=True)))


@commands.command("chat")
def chat(context: typer.Context) -> None:
    """Reply to each line of standard input. Nothing is logged."""
    from bot.conversation.small_talk import load_generator

    with _opened(context) as (db, settings):
        generator = load_generator(db, settings)
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")  # type: ignore[union-attr]
    typing = sys.stdin.isatty()
    if typing:
        say("Say something. Type quit to leave.")
    for line in sys.stdin:
        if typing and line.strip().lower() == "quit":
            return
        print(one_line(generator.reply(line)) if line.strip() else "", flush=True)


@contextmanager
def _opened(context: typer.Context) -> Iterator[tuple[Database, Settings]]:
    """The generator needs neither an FAQ nor a classifier."""
    from bot.store.database import Database

    settings = read_settings(context)
    with closing(Database.of(settings)) as db:
        yield db, settings
