"""Machines that share a PostgreSQL, each with an intents file of its own."""

import copy
import json
import os
from contextlib import closing

import pytest

from bot.app import Myna
from bot.settings import Settings, starter_file
from bot.teaching import faq_file
from tests.bot.community import FAQ
from tests.postgres import url_for


def saying(hours):
    faq = copy.deepcopy(FAQ)
    faq["intents"][1]["responses"] = [hours]
    return json.dumps(faq)


@pytest.fixture
def start(tmp_path):
    """Starts a machine, perhaps with a new file, and returns the hours that it then gives."""
    url = url_for("postgresql")

    def start(machine, text=None, saved_at=None):
        file = tmp_path / f"{machine}.json"
        if text:
            file.write_text(text, encoding="utf-8")
        if saved_at:
            os.utime(file, (saved_at, saved_at))
        with closing(Myna(Settings(intents=file, data_dir=tmp_path / machine, database_url=url))) as app:
            faq_file.take_in(app.kb, app.settings)
            return app.kb.current.faq.intents["hours"].responses_in(["en"])[0]

    return start


def test_a_restart_with_a_file_that_was_edited_elsewhere_keeps_the_edit(start, caplog):
    assert start("one", saying("9 to 5")) == start("two", saying("9 to 5"))
    assert start("one", saying("8 to 6")) == start("two") == "8 to 6"
    assert "myna export" in caplog.text


def test_an_edit_wins_on_any_machine_even_one_that_goes_back(start):
    start("one", saying("9 to 5"))
    start("one", saying("8 to 6"))
    assert start("one", saying("9 to 5")) == "9 to 5"


def test_a_new_machine_brings_its_file_only_if_that_is_new(start):
    start("one", saying("9 to 5"))
    start("one", saying("8 to 6"))
    assert start("copied", saying("9 to 5")) == "8 to 6"
    assert start("forgotten", saying("10 to 4"), saved_at=1_000_000) == "8 to 6"
    assert start("fresh", starter_file("intents.json").decode()) == "8 to 6"
    assert start("deployed", saying("7 to 7")) == "7 to 7"
