"""`myna log` and `myna label`."""

from datetime import datetime
from typing import Annotated, Any

import typer

from bot.cli.output import one_line, print_json, say
from bot.cli.session import open_myna

_SHOWN = 30

_REACH = {
    "by_meaning": "That counts at once, for this wording and for questions that mean the same.",
    "after_retrain": "That counts for this wording at once, and for others after `myna train`.",
    "exactly": 'That counts for this very wording. To teach the model too, add --as "the question in your words".',
}


def log(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line, and no limit.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help=f"Only the latest so many. [default: {_SHOWN}]")] = None,
    unanswered: Annotated[bool, typer.Option("--unanswered", help="Only what the bot was not sure of.")] = False,
    unlabelled: Annotated[bool, typer.Option("--unlabelled", help="Only what has no label.")] = False,
    platform: Annotated[str, typer.Option(metavar="NAME", help="Only from this platform, or the terminal.")] = "",
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only messages that contain each of these words.")] = "",
) -> None:
    """Show logged messages, oldest first."""
    from bot.i18n import storable
    from bot.people import platform_names
    from bot.store import messages

    if platform and platform not in platform_names():
        raise typer.BadParameter(f"choose one of {', '.join(platform_names())}.", param_hint="--platform")
    limit = limit or (None if as_json else _SHOWN)
    with open_myna(context, tolerant=True) as app, app.db.read() as connection:
        wanted = messages.matching(
            connection, search=storable(search), platform=platform, unanswered=unanswered, unlabelled=unlabelled
        )
        found = False
        for message in (
            messages.latest(connection, limit, *wanted)[::-1] if limit else messages.rows(connection, *wanted)
        ):
            found = True
            (print_json if as_json else _print_line)(messages.record(message))
    if not found and not as_json:
        say("No logged message matches." if wanted else "Nothing is logged yet.")


def label(
    context: typer.Context,
    message_id: Annotated[int, typer.Argument(metavar="ID", help="From `myna log`.")],
    tag: Annotated[str, typer.Argument(metavar="TAG", help="An intent, or oos for off-topic.")],
    rewording: Annotated[
        str | None, typer.Option("--as", metavar="TEXT", help="The question in your own words.")
    ] = None,
) -> None:
    """Give a logged message its intent."""
    from bot.i18n import storable
    from bot.people import OPERATOR

    with open_myna(context, tolerant=True) as app:
        message = app.labeller.label(message_id, tag, OPERATOR, rewording and storable(rewording))
        print(f"Labelled #{message.id} as {message.label}.")
        say(_REACH[app.labeller.reach(message)])


def _print_line(record: dict[str, Any]) -> None:
    guess = f"{record['decision']}: {record['intent']} {record['confidence']:.0%}"
    labelled = f", labelled {record['label']}" if record["label"] else ""
    time = datetime.fromisoformat(record["time"]).astimezone()
    print(
        one_line(
            f"#{record['id']:<5} {time:%Y-%m-%d %H:%M} {record['platform']:8}  {record['text']}  ({guess}{labelled})"
        )
    )
