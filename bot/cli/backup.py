"""`myna backup`, `myna restore` and `myna move`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import say
from bot.cli.session import open_myna, read_settings
from bot.errors import UserError

_Replace = Annotated[bool, typer.Option("--replace", help="Replace a database that is in use, keeping a backup of it.")]


def backup(context: typer.Context, file: Annotated[Path, typer.Argument(help="Such as myna-backup.db.")]) -> None:
    """Copy the FAQ with its pictures, the log, the labels and the models to one file, also while the bot runs."""
    from bot.operating.backups import back_up
    from bot.store.database import FILE

    settings = read_settings(context)
    # Run from the wrong folder, it would otherwise replace a good backup with that of a new, empty bot.
    if not settings.database_url and not (settings.data_dir / FILE).exists():
        raise UserError(f"There is no database in {settings.data_dir}. Run this in the bot's folder, or add --config.")
    with open_myna(context, tolerant=True) as app:
        app.media.take_in(app.kb.current.index.files)
        back_up(app.db, file)
    print(f"Wrote {file}. It holds members' messages, so keep it private. The config and its tokens are not in it.")


def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="What `myna backup` wrote.")],
    replace: _Replace = False,
) -> None:
    """Bring back a backup: the database and the intents file."""
    from bot.operating import backups

    backups.restore(read_settings(context), file, say, replace=replace)
    print(f"Restored {file}.")


def move(context: typer.Context, replace: _Replace = False) -> None:
    """Move the SQLite database into the PostgreSQL that database_url names."""
    from bot.operating.backups import move_to_postgresql

    move_to_postgresql(read_settings(context), say, replace=replace)
    print("Moved to PostgreSQL. Start the bot again with `myna run`.")
