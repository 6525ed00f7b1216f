import csv
import json
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.app import Myna
from bot.cli import cli
from bot.settings import load_settings
from bot.store import messages
from nlp import InputError
from nlp.formats import read_faq


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The runner's streams close after each command, and must not stay behind as the process's log.
    monkeypatch.setattr("bot.logs.configure_logging", lambda *args, **options: None)
    Path("hours.csv").write_text("intent,question,answer,owner\nhours,when do you open,At nine.,Mina\n")
    Path("price.csv").write_text("intent,question,answer\nprice,what does it cost,Nothing.\n")


def myna(*arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def tags(name="intents.json"):
    return list(read_faq(Path(name)).intents)


def log_question(text):
    message = messages.NewMessage(
        time=0,
        platform="terminal",
        chat="terminal",
        event=text,
        person="terminal:operator",
        by_team=True,
        mode="asked",
        text=text,
        question=messages.question_of(text),
        intent="hours",
        confidence=0.1,
        decision="unknown",
        reply=None,
        model_version=None,
    )
    with closing(Myna(load_settings(None))) as app, app.db.write() as connection:
        return str(messages.add(connection, [message])[0][0])


def test_the_first_import_makes_the_intents_file_and_a_dry_run_nothing():
    assert "Would add 1 intent" in myna("import", "hours.csv", "--dry-run").stdout
    assert not Path("data").exists()
    result = myna("import", "hours.csv")
    assert "Added 1 intent, 1 pattern and 1 response" in result.stdout
    assert 'Columns left out: "owner"' in result.stderr
    assert tags() == ["hours"]


def test_later_imports_merge_or_replace_and_name_their_backup():
    myna("import", "hours.csv")
    assert "intents.json.bak" in myna("import", "price.csv").stdout
    assert tags() == ["hours", "price"]
    assert "Would replace" in myna("import", "price.csv", "--replace", "--dry-run").stdout
    assert tags() == ["hours", "price"]
    myna("import", "price.csv", "--replace")
    assert (tags(), tags("intents.json.bak"), tags("intents.json.bak2")) == (["price"], ["hours"], ["hours", "price"])


def test_the_config_says_which_file_is_imported_into():
    Path("bot").mkdir()
    Path("bot/config.toml").write_text('intents = "faq/mine.json"')
    myna("--config", "bot/config.toml", "import", "hours.csv")
    assert tags("bot/faq/mine.json") == ["hours"]


@pytest.mark.parametrize(("options", "expected"), [((), ["hours", "price"]), (("--replace",), ["price"])])
def test_an_faq_that_only_the_database_holds_is_not_lost(options, expected):
    myna("import", "hours.csv")
    myna("export", "out.json")
    Path("intents.json").unlink()
    myna("import", "price.csv", *options)
    assert (tags(), tags("intents.json.bak")) == (expected, ["hours"])


def test_an_export_has_the_labels_and_backs_up_the_intents_file_before_overwriting_it():
    myna("import", "hours.csv")
    myna("label", log_question("are you open yet"), "hours")
    myna("export", "intents.json")
    assert read_faq(Path("intents.json")).intents["hours"].patterns == ("when do you open", "are you open yet")
    assert read_faq(Path("intents.json.bak")).intents["hours"].patterns == ("when do you open",)


def test_the_log_is_exported_with_formulas_as_text():
    myna("import", "hours.csv")
    log_question("=1+1")
    assert "1 message " in myna("export", "log.csv", "--log").stdout
    myna("export", "log.jsonl", "--log")
    assert [row["text"] for row in csv.DictReader(Path("log.csv").read_text("utf-8-sig").splitlines())] == ["'=1+1"]
    assert json.loads(Path("log.jsonl").read_text())["text"] == "=1+1"


def test_an_unknown_ending_is_refused():
    myna("import", "hours.csv")
    with pytest.raises(InputError, match=r"should end in \.json, \.csv, \.tsv or \.xlsx"):
        myna("export", "faq.pdf")


def test_a_page_is_imported_and_then_updated():
    Path("faq.md").write_text("## How do I pay?\nSee [prices](prices).")
    assert "Added 1 intent," in myna("import", "faq.md").output
    assert "Updated 1 intent in" in myna("import", "faq.md", "--base-url", "https://a.example/faq").output
    assert read_faq("intents.json").intents["How do I pay?"].responses_in([]) == (
        "See [prices](https://a.example/prices).",
    )


def test_a_page_without_questions_writes_nothing():
    Path("about.md").write_text("# About\nWe make tea.")
    with pytest.raises(InputError, match="has no questions"):
        myna("import", "about.md")
    assert not list(Path().glob("*intents*"))


def test_columns_can_be_named_and_the_import_shows_what_it_took():
    Path("odd.csv").write_text("They ask;Cost;We say\nIs there parking?;3,50;Behind the shop.\n")
    with pytest.raises(InputError, match="--question-column and --answer-column"):
        myna("import", "odd.csv")
    output = myna("import", "odd.csv", "--question-column", "They ask", "--answer-column", "C").output
    assert 'answer from "We say": Behind the shop.' in output
    assert 'Columns left out: "Cost".' in output
    assert tags() == ["Is there parking?"]
