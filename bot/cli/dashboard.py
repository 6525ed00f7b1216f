"""`myna dashboard`, and the dashboard beside `myna run`."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import say
from bot.cli.session import open_myna
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.app import Myna

_LOOPBACK = "127.0.0.1"
_SIGN_IN = "Sign in to the dashboard"
_SET_UP = "To set Myna up in your browser, open this link"


def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="Instead of the config's.")] = None,
    link: Annotated[bool, typer.Option("--link", help="Only print a new sign-in link for a running one.")] = False,
) -> None:
    """Serve the web dashboard, and print a link that signs you in."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Until it serves.
    import asyncio

    with open_myna(context, trained=not link, tolerant=True) as app:
        if link:
            _print_new_link(app, port)
        else:
            asyncio.run(_serve_until_signalled(app, app.settings.dashboard.port if port is None else port))


@contextmanager
def dashboard_if_wanted(app: Myna) -> Iterator[None]:
    """As the config says. Else only for a bot with no token, on loopback, and on any port if its own is taken."""
    settings = app.settings.dashboard
    with ExitStack() as stack:
        if settings.enabled:
            stack.enter_context(_served(app, settings.host, settings.port))
        elif not any(table.token for table in app.settings.platforms.values()):
            try:
                stack.enter_context(_served(app, _LOOPBACK, settings.port, _SET_UP))
            except UserError:
                stack.enter_context(_served(app, _LOOPBACK, 0, _SET_UP))
        yield


@contextmanager
def _served(app: Myna, host: str, port: int, purpose: str = _SIGN_IN) -> Iterator[None]:
    from bot.dashboard.server import serving
    from bot.dashboard_addresses import local_address

    with serving(app, port, host) as port:
        _print_link(app, local_address(host, port), purpose)
        yield


async def _serve_until_signalled(app: Myna, port: int) -> None:
    import asyncio

    from bot.serving.scheduler import Scheduler

    scheduler, loop = asyncio.ensure_future(Scheduler(app).run()), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(scheduler.cancel))
    with _served(app, app.settings.dashboard.host, port):
        await asyncio.wait([scheduler])


def _print_new_link(app: Myna, port: int | None) -> None:
    from bot.dashboard_addresses import local_address, served_here

    settings, running = app.settings.dashboard, served_here(app.db)
    if not running:
        say("No dashboard seems to be running on this machine. `myna dashboard` starts one.")
    _print_link(app, running if running and not port else local_address(settings.host, port or settings.port))


def _print_link(app: Myna, local: str, purpose: str = _SIGN_IN) -> None:
    from bot.sessions import issue_link
    from bot.store.records import LINK_MINUTES, Visitor

    public, path = app.settings.dashboard.public_url, issue_link(app.db, Visitor.operator())
    print(f"{purpose}, once and within {LINK_MINUTES} minutes: {local}{path}", flush=True)
    if public not in ("", local):
        print(f"From another machine: {public}{path}", flush=True)
