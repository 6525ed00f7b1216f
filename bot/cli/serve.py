"""`myna run` and `myna chat`."""

import shutil
import signal
import sys

import typer

from bot.cli.dashboard import dashboard_if_wanted
from bot.cli.output import say
from bot.cli.session import open_myna

_NO_TOKEN = """There is no {titles} token yet, so here is the bot in the terminal.
To add one, open the link above, or put it in config.toml under {tables} as token = "...".
If the link gets too old, `{myna} dashboard --link` prints a new one."""


def run(context: typer.Context) -> None:
    """Serve every platform that has a token."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Until it serves. A container's first process needs this.
    import asyncio

    from adapters.terminal import TerminalAdapter
    from bot.serving import runner

    with open_myna(context, trained=True, tolerant=True, serving=True) as app, dashboard_if_wanted(app):
        app.actions.load()
        app.library.refresh()
        if adapters := runner.adapters_for(app.settings):
            asyncio.run(runner.serve_until_signalled(app, adapters))
        else:
            names = app.settings.platforms
            titles, tables = " or ".join(map(str.title, names)), " or ".join(f"[{name}]" for name in names)
            say(_NO_TOKEN.format(titles=titles, tables=tables, myna="myna" if shutil.which("myna") else sys.argv[0]))
            if asyncio.run(runner.chat_until_a_token(app, TerminalAdapter())):
                say("\nThere is a token now, so the chat here ends. Leave this running; Ctrl-C stops the bot.")
                asyncio.run(runner.serve_until_signalled(app, runner.adapters_for(app.settings), patient=True))


def chat(context: typer.Context) -> None:
    """Talk to the bot in the terminal, as an admin."""
    import asyncio

    from adapters.terminal import TerminalAdapter
    from bot.serving import runner

    with open_myna(context, trained=True) as app:
        app.actions.load()
        app.library.index_here(say)
        asyncio.run(runner.chat(app, TerminalAdapter()))
