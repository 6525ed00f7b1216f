"""Serving the dashboard from a thread of its own, so that a slow page never holds up a reply."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from bot.app import Myna
from bot.dashboard.site import create_site
from bot.dashboard_addresses import announced, local_address
from bot.errors import UserError
from bot.knowledge.base import KnowledgeBase

_FINISHING_SECONDS = 1


@contextmanager
def serving(app: Myna, port: int, host: str = "") -> Iterator[int]:
    """Yields the port, which takes connections from then on. The host is the config's unless one is given."""
    config = uvicorn.Config(
        create_site(app),
        log_config=None,
        access_log=False,  # Addresses hold sign-in tokens and searches.
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=_FINISHING_SECONDS,
    )
    server = uvicorn.Server(config)
    listener = _listening(host := host or app.settings.dashboard.host, port)
    port = listener.getsockname()[1]
    with listener, announced(app.db, local_address(host, port)):
        thread = threading.Thread(target=server.run, args=([listener],), name="dashboard", daemon=True)
        thread.start()
        app.tasks.start(lambda: _load_encoder(app.kb))
        try:
            yield port
        finally:
            server.should_exit = True
            thread.join(_FINISHING_SECONDS)


def _load_encoder(kb: KnowledgeBase) -> None:
    """The one that compares texts is loaded on first need, which would hold up the first page that has that need."""
    if model := kb.current.model:
        model.classifier.embed(["hello"])


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UserError(
            f"The dashboard cannot listen on {host}, port {port}: {cause}. Change `host` or `port` under [dashboard]. "
            "If it is running already, `myna dashboard --link` prints a new sign-in link."
        ) from None
    # Connections inherit this. Without it, each response on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
