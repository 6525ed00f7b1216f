"""What a command starts from: the settings, or a Myna that is ready to work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import typer

from bot.cli.output import say
from bot.errors import UserError

if TYPE_CHECKING:
    from bot.app import Myna
    from bot.settings import Settings


def read_settings(context: typer.Context) -> Settings:
    from bot.logs import configure_logging
    from bot.settings import load_settings

    settings = load_settings(context.obj)
    configure_logging(settings, timestamps=context.info_name in ("run", "dashboard"))
    return settings


@contextmanager
def open_myna(
    context: typer.Context, *, trained: bool = False, tolerant: bool = False, serving: bool = False
) -> Iterator[Myna]:
    """With `trained`, a model that is due is trained first. With `tolerant`, the last good FAQ and model will do.

    A bot that is `serving` trains in the background, so it waits only for a model that members would miss.
    """
    from bot.app import Myna
    from bot.teaching import faq_file
    from bot.training.versions import can_serve_meanwhile

    with closing(Myna(read_settings(context))) as app:
        (faq_file.take_in_or_keep if tolerant else faq_file.take_in)(app.kb, app.settings)
        if trained and not (serving and can_serve_meanwhile(app.kb, app.settings)):
            _train_if_due(app, tolerant)
        yield app


def _train_if_due(app: Myna, tolerant: bool) -> None:

    try:
        app.trainer.catch_up()
    except UserError as error:
        if not tolerant or not app.kb.current.model:
            raise
        say(f"{error}\nThe last good model stays in use.")
