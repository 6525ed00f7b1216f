"""Logging that holds no tokens and no members' text."""

import logging
import threading
import traceback
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, SecretStr

from bot.errors import UserError
from bot.settings import Settings
from bot.store.database import database_trouble, is_outage


class RedactingFormatter(logging.Formatter):
    def __init__(self, settings: Settings, layout: str) -> None:
        super().__init__(layout, "%Y-%m-%d %H:%M:%S")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if record.name == "asyncio":  # Its further lines show the task, with its exception's message.
            record.msg, record.args = record.getMessage().partition("\n")[0].partition("(")[0], ()
        line = super().format(record)
        for secret in filter(None, _secrets(self._settings)):  # A token may be set while the bot runs.
            line = line.replace(secret, "[hidden]")
        return line

    def formatException(self, ei: Any) -> str:
        """Where each error came from, without its message, which may quote whatever was being worked on."""
        chain: list[BaseException] = []
        error = ei[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\n".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(error.__traceback__))}{_named(error)}"
            for error in reversed(chain)
        )


class Repeats(logging.Filter):
    """Lets an error through once a minute. In an outage, everything that retries has the same thing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0.0
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.ERROR or record.exc_info:
            return True
        if record.created - self._minute > 60:
            self._minute, self._said = record.created, set()
        new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return new


def configure_logging(settings: Settings, *, timestamps: bool) -> None:
    handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s" if timestamps else "%(message)s"
    handler.setFormatter(RedactingFormatter(settings, layout))
    handler.addFilter(Repeats())
    # Below WARNING, the platforms' libraries log whole messages, and URLs that hold a token.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("bot", "adapters", "nlp"):
        logging.getLogger(package).setLevel(logging.INFO)
    threading.excepthook = lambda failure: logging.error("A thread failed.", exc_info=failure.exc_value)


def _named(error: BaseException) -> str:
    name = type(error).__name__
    match error:
        case UserError():
            return f"{name}: {error}"
        case Exception() if is_outage(error):
            return f"{name}: {database_trouble(error)}"
        case OSError(strerror=str(cause)):
            return f"{name}: {cause}"
    return name


def _secrets(table: BaseModel) -> Iterable[str]:
    for _, value in table:
        if isinstance(value, SecretStr):
            yield value.get_secret_value()
        elif isinstance(value, BaseModel):
            yield from _secrets(value)
