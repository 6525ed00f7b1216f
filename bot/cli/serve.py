"""`myna run`, `myna chat` and `myna init`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import say
from bot.cli.session import open_myna

_NO_TOKEN = """There is no Telegram or Discord token yet, so here is the bot in the terminal.
To add one, run `myna init`, or put it in config.toml under [telegram] or [discord] as token = "..."."""


def run(context: typer.Context) -> None:
    """Serve every platform that has a token."""
    import asyncio

    from adapters.terminal import TerminalAdapter
    from bot.serving import runner

    with open_myna(context, trained=True, tolerant=True) as app:
        app.actions.load()
        if adapters := runner.adapters_for(app.settings):
            asyncio.run(runner.serve_until_signalled(app, adapters))
        else:
            say(_NO_TOKEN)
            asyncio.run(runner.chat(app, TerminalAdapter()))


def chat(context: typer.Context) -> None:
    """Talk to the bot in the terminal, as an admin."""
    import asyncio

    from adapters.terminal import TerminalAdapter
    from bot.serving import runner

    with open_myna(context, trained=True) as app:
        app.actions.load()
        asyncio.run(runner.chat(app, TerminalAdapter()))


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", show_default=False)] = Path()) -> None:
    """Write a starter config.toml and intents.json."""
    from bot.starter import starter_file

    folder.mkdir(parents=True, exist_ok=True)
    for name, data in (
        ("config.toml", starter_file("config.example.toml")),
        ("intents.json", starter_file("intents.json")),
    ):
        if (path := folder / name).exists():
            say(f"{path} exists, and is left as it is.")
        else:
            path.touch(mode=0o600)
            path.write_bytes(data)
            say(f"Wrote {path}.")
