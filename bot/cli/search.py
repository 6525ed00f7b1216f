"""`myna search`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from bot.cli.model import arriving_lines
from bot.cli.output import one_line, print_json, say
from bot.cli.session import read_settings
from bot.errors import UserError


def search(
    context: typer.Context,
    texts: Annotated[list[str] | None, typer.Argument(metavar="[TEXT...]", show_default=False)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Show the passages of the documents that fit each text, or each line of standard input."""
    from adapters.markup import plain
    from bot.background import BackgroundTasks
    from bot.documents.library import Library
    from bot.i18n import shorten
    from bot.store.database import Database

    settings = read_settings(context)
    if not settings.documents.sources:
        raise UserError(
            'There are no documents yet. Name them in config.toml under [documents], as sources = ["docs"].'
        )
    with closing(Database.of(settings)) as db:
        library = Library(db, settings, BackgroundTasks())
        library.index_here(lambda step: say(one_line(step)))
        if library.search("") is None:
            raise UserError("The documents hold no text to search.")
        for batch in [texts] if texts else arriving_lines():
            for text in batch:
                found = library.search(text)
                assert found
                passages = [
                    {"page": one.page, "heading": one.heading, "text": plain(one.text)} for one in found.passages
                ]
                if as_json:
                    print_json({"text": text, "sure": found.sure, "passages": passages})
                    continue
                print(f"{'quote' if found.sure else 'offer' if found.likely else 'unknown':8}{one_line(text)}")
                for number, one in enumerate(found.passages, 1):
                    print(one_line(f"  {number}. {one.page}: {one.heading}"))
                    print(one_line(f"     {shorten(plain(library.excerpt(text, one)), 200)}"))
            sys.stdout.flush()
