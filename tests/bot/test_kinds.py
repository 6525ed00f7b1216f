import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.errors import UserError
from nlp import InputError
from nlp.evaluation import comparison

FAQ = {
    "intents": [
        {"tag": "hours", "patterns": ["when do you open", "open hours", "are you open"], "responses": ["At nine."]},
        {"tag": "price", "patterns": ["the price", "ticket price", "what price is it"], "responses": ["Nothing."]},
    ]
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, quick_training):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.logs.configure_logging", lambda *args, **options: None)
    Path("intents.json").write_text(json.dumps(FAQ))
    Path("config.toml").write_text(
        '[model]\nkind = "pooled"\nencoder = "none"\nepochs = 3\nlength = 5\npadding = "pre"'
    )
    Path("test.csv").write_text("text,intent\nopen today,hours\nyour price,price\nzebra stripes,oos\n")


def myna(*arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_tokenize_shows_each_step_the_same_before_and_after_training():
    before = myna("tokenize", "<i>Open</i>/shut PRICE?").stdout
    assert before.splitlines()[2:7] == [
        "cleaned  open shut price",
        "words    open shut price",
        "numbers  2 1 3",
        "padded   0 0 2 1 3",
        "decoded  open <oov> price",
    ]
    myna("train")
    after = myna("tokenize", "<i>Open</i>/shut PRICE?")
    assert (after.stdout, after.stderr) == (before, "")


def test_tokenize_splits_a_language_that_the_faq_lacks():
    assert json.loads(myna("tokenize", "--json", "图书馆开门").stdout)["words"] == ["图书馆", "开门"]


@pytest.mark.slow
def test_compare_scores_each_kind_that_can_be_trained_and_the_report_shows_them(monkeypatch):
    train = comparison.train

    def train_quick_kinds(examples, settings):
        if settings.kind in ("lstm", "cnn"):
            raise InputError("It needs something.")
        return train(examples, settings)

    monkeypatch.setattr(comparison, "train", train_quick_kinds)
    result = myna("eval", "test.csv", "--compare", "--json", "--report", "report.html")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["kind"], row["accuracy"], row["butts_in"]) for row in rows] == [("semantic", 1, 0), ("pooled", 1, 0)]
    assert all(row["training_seconds"] > 0 and row["latency_ms"] > 0 for row in rows)
    assert "lstm is left out. It needs something." in result.stderr
    page = Path("report.html").read_text("utf-8")
    assert "side by side" in page and "pooled: loss" in page


def test_the_report_does_not_overwrite_a_test_file():
    with pytest.raises(UserError, match=r"ending in \.html"):
        myna("eval", "--report", "test.csv")
    assert Path("test.csv").read_text().startswith("text,intent")
