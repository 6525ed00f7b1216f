"""`myna dashboard`, and the dashboard beside `myna run`."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.session import open_myna

if TYPE_CHECKING:
    from bot.app import Myna


def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="Instead of the config's.")] = None,
    link: Annotated[bool, typer.Option("--link", help="Only print a new sign-in link for a running one.")] = False,
) -> None:
    """Serve the web dashboard, and print a link that signs you in."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Until it serves.
    import asyncio

    with open_myna(context, trained=not link, tolerant=True) as app:
        port = app.settings.dashboard.port if port is None else port
        if link:
            _print_link(app, port)
            return
        asyncio.run(_serve_until_signalled(app, port))


@contextmanager
def dashboard_if_enabled(app: Myna) -> Iterator[None]:
    if not app.settings.dashboard.enabled:
        yield
        return
    from bot.dashboard.server import serving

    with serving(app, app.settings.dashboard.port) as port:
        _print_link(app, port)
        yield


async def _serve_until_signalled(app: Myna, port: int) -> None:
    import asyncio

    from bot.dashboard.server import serving
    from bot.serving.scheduler import Scheduler

    scheduler, loop = asyncio.ensure_future(Scheduler(app).run()), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(scheduler.cancel))
    with serving(app, port) as port:
        _print_link(app, port)
        await asyncio.wait([scheduler])


def _print_link(app: Myna, port: int) -> None:
    from bot.sessions import issue_link
    from bot.store.records import LINK_MINUTES, Visitor

    settings, path = app.settings.dashboard, issue_link(app.db, Visitor.operator())
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    local = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"Sign in to the dashboard, once and within {LINK_MINUTES} minutes: {local}{path}", flush=True)
    if settings.public_url not in ("", local):
        print(f"From another machine: {settings.public_url}{path}", flush=True)
