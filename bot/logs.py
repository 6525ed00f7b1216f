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
    def __init__(self, secrets: Iterable[str], layout: str) -> None:
        super().__init__(layout, "%Y-%m-%d %H:%M:%S")
        self._secrets = [secret for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if record.name == "asyncio":  # Its further lines show the task, with its exception's message.
            record.msg, record.args = record.getMessage().partition("\n")[0].partition("(")[0], ()
        line = super().format(record)
        for secret in self._secrets:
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


def configure_logging(settings: Settings, *, timestamps: bool) -> None:
    handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s" if timestamps else "%(message)s"
    handler.setFormatter(RedactingFormatter(_secrets(settings), layout))
    # Below WARNING, httpx logs URLs, which hold the Telegram token, and discord.py logs whole messages.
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
