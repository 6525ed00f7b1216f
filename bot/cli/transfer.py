"""`myna import` and `myna export`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import one_line, print_markdown, say
from bot.cli.session import open_myna, read_settings

if TYPE_CHECKING:
    from bot.app import Myna
    from bot.settings import Settings
    from bot.teaching.transfer import ImportReport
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
    """Bring questions and answers into the FAQ and the intents file, after keeping a backup."""
    from bot.people import OPERATOR
    from bot.teaching import drafts
    from bot.teaching.transfer import import_faq
    from nlp.formats import read_faq
    from nlp.formats.columns import ColumnChoice
    from nlp.formats.spreadsheet import SheetOptions

    settings = read_settings(context)
    columns = ColumnChoice.of(question_column or (), answer_column or (), intent_column, has_header=not no_header)
    faq = read_faq(source, base_url, SheetOptions(columns, _show_layout))
    with _opened(settings, dry_run) as app:
        report = import_faq(app.kb, app.settings, OPERATOR, faq, replace=replace, dry_run=dry_run)
        _tell(app, report, dry_run)
        if not dry_run and (count := drafts.thin(app.kb.refresh())):
            how = (
                "`myna draft` asks your assistant"
                if settings.assistant.url
                else "`myna draft --prompt` prints a request"
            )
            print(f"{app.catalogue.words()('drafts.thin', count=count)} {how} for them.")


def export_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Its ending sets the format: .json, .csv, .tsv or .xlsx.")],
    log: Annotated[bool, typer.Option("--log", help="Write the message log instead, as a table or .jsonl.")] = False,
) -> None:
    """Write the FAQ to a file, which you can edit and import again."""
    from bot.people import OPERATOR
    from bot.teaching.transfer import export_to_intents_file, exportable
    from bot.training.examples import exportable_log
    from nlp.formats import write_faq, write_records

    with open_myna(context, trained=False) as app:
        if log:
            print(f"Wrote {_counted(write_records(exportable_log(app.db, app.settings), file), 'message')} to {file}.")
            return
        if file.resolve() == app.settings.intents.resolve():
            faq, backup = export_to_intents_file(app.kb, app.settings, OPERATOR)
        else:
            faq, backup = exportable(app.kb), None
            write_faq(faq, file)
    print(f"Wrote {_counted(len(faq.intents), 'intent')} to {file}.")
    _mention_backup(backup)


@contextmanager
def _opened(settings: "Settings", dry_run: bool) -> Iterator["Myna"]:
    """A dry run leaves no database where there was none."""
    from bot.app import Myna
    from bot.store.database import FILE

    with TemporaryDirectory() as folder:
        if dry_run and not settings.database_url and not (settings.data_dir / FILE).exists():
            settings = settings.model_copy(update={"data_dir": Path(folder)})
        with closing(Myna(settings)) as app:
            yield app


def _tell(app: "Myna", report: "ImportReport", dry_run: bool) -> None:
    from bot.teaching import describing
    from nlp.faq.checks import listed

    def done(past: str, verb: str) -> str:
        return f"Would {verb}" if dry_run else past

    for warning in report.warnings:
        say(f"Warning: {one_line(warning)}")
    path, touched = app.settings.intents, describing.touched_by(report.effect.revisions)
    counts = "{}, {} and {}".format(*(_counted(count, noun[:-1]) for noun, count in report.counts.items()))
    if not report.effect.revisions:
        print("Nothing to change: the FAQ already has all of it.")
    elif report.replaced:
        print(f"{done('Replaced', 'replace')} the FAQ in {path} with {counts}.")
    if touched.added:
        added = _counted(len(touched.added), "intent") if report.replaced else counts
        print(one_line(f"{done('Added', 'add')} {added} to {path}: {listed(touched.added)}."))
    for tags, verbs in ((touched.changed, ("Updated", "update")), (touched.deleted, ("Deleted", "delete"))):
        if tags:
            print(one_line(f"{done(*verbs)} {_counted(len(tags), 'intent')} in {path}: {listed(tags)}."))
    edits = [revision for revision in report.altered if revision.after]
    if shown := edits if any(touched) else report.effect.revisions:
        print_markdown(describing.details(app.catalogue.words(), shown), lambda line: print(f"  {line}"))
    _mention_backup(report.backup)
    if report.change and report.change.id > 1:
        print(f"`myna undo {report.change.id}` takes this back.")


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
