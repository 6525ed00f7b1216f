"""Logging that holds no tokens and no members' text."""

import logging
from collections.abc import Iterable

from pydantic import BaseModel, SecretStr

from bot.settings import Settings


class RedactingFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str], layout: str) -> None:
        super().__init__(layout, "%Y-%m-%d %H:%M:%S")
        self._secrets = [secret for secret in secrets if secret]

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[hidden]")
        return line


def configure_logging(settings: Settings, *, timestamps: bool) -> None:
    handler = logging.StreamHandler()
    layout = "%(asctime)s %(levelname)s %(message)s" if timestamps else "%(message)s"
    handler.setFormatter(RedactingFormatter(_secrets(settings), layout))
    # Below WARNING, httpx logs URLs, which hold the Telegram token, and discord.py logs whole messages.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("bot", "adapters", "nlp"):
        logging.getLogger(package).setLevel(logging.INFO)


def _secrets(table: BaseModel) -> Iterable[str]:
    for _, value in table:
        if isinstance(value, SecretStr):
            yield value.get_secret_value()
        elif isinstance(value, BaseModel):
            yield from _secrets(value)
