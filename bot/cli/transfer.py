"""`myna import` and `myna export`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import one_line, say
from bot.cli.session import open_myna, read_settings

if TYPE_CHECKING:
    from bot.settings import Settings
    from nlp.faq.intents import Faq
    from nlp.formats.spreadsheet import Layout


def import_file(
    context: typer.Context,
    source: Annotated[
        str,
        typer.Argument(
            help="A Markdown or HTML page or its web address, a folder of Markdown answers, "
            "a CSV, TSV, xlsx or intents file, or a Rasa or Dialogflow ES folder or zip."
        ),
    ],
    base_url: Annotated[
        str, typer.Option("--base-url", help="Where the page or folder is published, to resolve its relative links.")
    ] = "",
    question_column: Annotated[
        list[str] | None, typer.Option(help="A sheet's column of questions, by heading or letter. Repeat it for more.")
    ] = None,
    answer_column: Annotated[
        list[str] | None, typer.Option(help="A sheet's column of answers. Repeat it for more languages.")
    ] = None,
    intent_column: Annotated[str, typer.Option(help='A sheet\'s column of intents, or "none".')] = "",
    no_header: Annotated[bool, typer.Option("--no-header", help="The sheet's first row is a question too.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the FAQ instead of adding to it.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and write nothing.")] = False,
) -> None:
    """Merge an FAQ into the intents file, after keeping a backup."""
    from nlp.formats import import_faq, read_faq
    from nlp.formats.columns import ColumnChoice
    from nlp.formats.spreadsheet import SheetOptions

    settings = read_settings(context)
    path = settings.intents
    columns = ColumnChoice.of(question_column or (), answer_column or (), intent_column, has_header=not no_header)
    faq = read_faq(source, base_url, SheetOptions(columns, _show_layout))
    report = import_faq(faq, path, replace=replace, dry_run=dry_run, stored=_stored_faq(settings))
    for warning in report.warnings:
        say(f"Warning: {one_line(warning)}")
    counts = (
        f"{_counted(report.new_intents, 'intent')}, {_counted(report.new_patterns, 'pattern')} "
        f"and {_counted(report.new_responses, 'response')}"
    )
    if not report.changed:
        print(f"Nothing to change: {path} already has all of it.")
    elif report.replaced:
        print(f"{'Would replace' if dry_run else 'Replaced'} the FAQ in {path} with {counts}.")
    elif report.new_intents or report.new_patterns or report.new_responses or not report.updated:
        print(f"{'Would add' if dry_run else 'Added'} {counts} to {path}.")
    if report.updated:
        print(f"{'Would update' if dry_run else 'Updated'} {_counted(report.updated, 'intent')} in {path}.")
    _mention_backup(report.backup)


def export_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Its ending sets the format: .json, .csv, .tsv or .xlsx.")],
    log: Annotated[bool, typer.Option("--log", help="Write the message log instead, as a table or .jsonl.")] = False,
) -> None:
    """Write the FAQ, with the edits and labels made in chat, to a file."""
    from bot.training.examples import exportable, exportable_log
    from nlp.formats import write_faq, write_records
    from nlp.formats.importing import keep_backup

    with open_myna(context, trained=False) as app:
        if log:
            print(f"Wrote {_counted(write_records(exportable_log(app.db, app.settings), file), 'message')} to {file}.")
            return
        faq = exportable(app.kb, app.settings)
        backup = keep_backup(app.settings.intents) if file.resolve() == app.settings.intents.resolve() else None
        write_faq(faq, file)
    print(f"Wrote {_counted(len(faq.intents), 'intent')} to {file}.")
    _mention_backup(backup)


def _stored_faq(settings: "Settings") -> "Faq | None":
    """The database's copy, which serves when the file is missing, as after a restore on a new machine."""
    if settings.intents.exists() or not (settings.data_dir.exists() or settings.database_url):
        return None
    from bot.app import Myna
    from bot.knowledge.base import faq_of
    from bot.store import state

    with closing(Myna(settings)) as app, app.db.read() as connection:
        return faq_of(state.get(connection, "faq"))


def _show_layout(layout: "Layout") -> None:
    say(
        one_line(f'Columns taken from sheet "{layout.sheet}"' if layout.sheet else "Columns taken")
        + ", with a sample row:"
    )
    for role, column, cell in layout.taken:
        language = f" ({column.meaning.language})" if column.meaning.language else ""
        say(f"  {role}{language} from " + one_line(f'"{column.name}": {cell[:100]}'))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _mention_backup(backup: Path | None) -> None:
    if backup:
        print(f"The file as it was is kept as {backup}.")
