"""`myna draft`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import one_line, print_markdown, say
from bot.cli.session import open_myna
from bot.errors import UserError


def draft(
    context: typer.Context,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the request, to paste into any assistant.")] = False,
    reply: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Read an assistant's reply; - is standard input.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove all drafts.")] = False,
) -> None:
    """Have the [assistant] draft wordings for the intents that lack them."""
    from bot.teaching import drafts
    from bot.teaching.history import AT_THE_TERMINAL

    if prompt + bool(reply) + clear > 1:
        raise UserError("Give only one of --prompt, --from and --clear.")
    with open_myna(context) as app:
        if prompt:
            return _print_requests(drafts.requests(app.kb))
        if clear:
            change = drafts.remove(app.kb, AT_THE_TERMINAL)
            return print(
                f"Removed the drafts. `myna undo {change.id}` brings them back." if change else "There are no drafts."
            )
        if reply:
            outcome = drafts.take_reply(app.kb, app.settings.model, AT_THE_TERMINAL, _read(reply), say)
        else:
            outcome = app.drafter.run(AT_THE_TERMINAL, lambda step: say(one_line(step)))
        print_markdown(drafts.describe(app.catalogue.words(), outcome), say if outcome.failure else print)
    if outcome.change:
        print(f"The bot learns them by itself. `myna undo {outcome.change.id}` takes them back.")
    if outcome.failure:
        raise typer.Exit(1)
    return None


def _print_requests(requests: list[str]) -> None:
    for number, request in enumerate(requests, 1):
        print(f"===== Part {number} of {len(requests)} =====\n\n{request}\n" if requests[1:] else request)
    if requests:
        what = f"each of the {len(requests)} parts" if requests[1:] else "this"
        say(f"Paste {what} into a chat assistant, save what it writes in a file, and run `myna draft --from FILE`.")
    else:
        say("No intent lacks drafts.")


def _read(file: Path) -> str:
    from nlp.faq.decoding import MAX_BYTES, decode

    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as opened:
        return decode(opened.read(MAX_BYTES + 1), str(file))
