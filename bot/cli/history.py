"""`myna history`, `myna undo` and `myna rename`."""

import json
import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.output import one_line, print_json, print_markdown
from bot.cli.session import open_myna

if TYPE_CHECKING:
    from bot.store.changes import Change

_READ_AT_ONCE = 50


def history(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """List the changes to the FAQ, newest first."""
    from adapters.markup import plain
    from bot.store import changes
    from bot.teaching import describing

    with open_myna(context, tolerant=True) as app, app.db.read() as connection:
        words, below = app.catalogue.words(), 0
        while found := changes.latest(connection, _READ_AT_ONCE, below):
            for change in found:
                what = plain(describing.headline(words, change))
                if as_json:
                    print_json(_record(change, what))
                else:
                    when, who = datetime.fromtimestamp(change.time), describing.origin(words, change, change.author)
                    print(one_line(f"{change.id:>4}  {when:%Y-%m-%d %H:%M}  {who}: {what}"))
            below = found[-1].id


def undo(
    context: typer.Context,
    number: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="From `myna history`. Without it, the last change.")
    ] = None,
) -> None:
    """Undo a change to the FAQ. Undoing an undo is a redo."""
    from bot.store import changes
    from bot.teaching import describing
    from bot.teaching.history import AT_THE_TERMINAL
    from bot.teaching.history import undo as undo_change

    with open_myna(context, tolerant=True) as app:
        with app.db.read() as connection:
            number = changes.last_id(connection) if number is None else number
        words, seen = app.catalogue.words(), 0 if sys.stdin.isatty() else None
        while True:
            change, effect = undo_change(app.kb, AT_THE_TERMINAL, number, seen)
            heading = f"Undid change {number}:" if change else words("history.would_undo", id=number)
            told = describing.details(words, effect.revisions), *describing.cautions(words, effect)
            print_markdown("\n".join([heading, *told]))
            if change:
                print(f"`myna undo {change.id}` takes this back.")
                return
            typer.confirm("Undo it?", abort=True)
            seen = effect.version


def rename(
    context: typer.Context,
    old: Annotated[str, typer.Argument(help="The intent's tag.")],
    new: Annotated[str, typer.Argument(help="Its new tag, or that of the intent to merge it into.")],
) -> None:
    """Rename an intent, or merge it into one that exists. Its labels and counts follow."""
    from bot.teaching import describing, editing
    from bot.teaching.history import AT_THE_TERMINAL

    with open_myna(context, tolerant=True) as app:
        change = editing.rename(app.kb, AT_THE_TERMINAL, old, new)
        print_markdown(describing.renamed(app.catalogue.words(), change, new))
        print(f"`myna undo {change.id}` takes this back.")


def _record(change: "Change", summary: str) -> dict[str, Any]:
    from bot.teaching.describing import of_intents

    intents = [
        {"id": one.intent_id, "tag": one.tag, "before": json.loads(one.before or "null")}
        | {"after": json.loads(one.after or "null")}
        for one in of_intents(change.revisions)
    ]
    when = datetime.fromtimestamp(change.time, UTC).isoformat(timespec="seconds")
    return {"id": change.id, "time": when, "author": change.author, "source": change.source, "summary": summary} | {
        "undoes": change.undoes,
        "undone": change.undone,
        "intents": intents,
    }
