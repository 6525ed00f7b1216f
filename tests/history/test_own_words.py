"""A member's words never become a pattern or a title, even with their consent."""

import pytest

from bot.teaching import transfer
from nlp.faq.writing import dump_faq
from nlp.formats import read_faq
from tests.dashboard.browsing import Tab
from tests.nlp.faq.samples import faq_of

WORDS = "I am Mina Park, 010-1234-5678, where is my money"


@pytest.fixture
def bot(bot):
    bot.member.presses(bot.member.says("/privacy"), "I agree")
    bot.member.says(WORDS)
    yield bot
    assert "Mina" not in dump_faq(transfer.exportable(bot.app.kb)) + bot.file.read_text()


def bring(bot, faq):
    return transfer.import_faq(bot.app.kb, bot.app.settings, "telegram:1", faq)


def test_an_export_has_the_rewording_alone_and_importing_it_changes_nothing(bot):
    bot.moderator.says("/label 1 refund as pay me back")
    exported = transfer.exportable(bot.app.kb)
    assert exported.intents["refund"].patterns[4:] == ("pay me back",)
    assert not bring(bot, exported).change
    transfer.export_to_intents_file(bot.app.kb, bot.app.settings, "telegram:1")
    assert "pay me back" in bot.app.kb.current.faq.intents["refund"].patterns


@pytest.mark.parametrize("text", [WORDS.upper(), f"{WORDS} please", "Mina Park 010-1234-5678"])
def test_a_rewording_or_a_new_intent_cannot_quote_them(bot, text):
    assert "own words" in bot.moderator.says(f"/label 1 refund as {text}")
    asked = bot.moderator.presses(bot.moderator.says("/label 1"), "New intent")
    assert "own words" in bot.moderator.presses(asked, "Write", text)


def test_they_cannot_be_pasted_into_chat_or_the_editor(bot):
    assert "own words" in bot.moderator.says(f"/teach {WORDS} | Soon.")
    for action in ("Add wordings", "Edit title"):
        asked = bot.moderator.presses(bot.moderator.says("/teach refund"), action)
        assert "own words" in bot.moderator.presses(asked, "Write", WORDS)
    tab = Tab.of(bot.moderator)
    tab.open("/intents/edit", tag="refund")
    assert "own words" in tab.press("Save", patterns=WORDS)


def test_an_earlier_export_or_one_of_the_log_does_not_bring_them_in(bot, tmp_path):
    (tmp_path / "log.csv").write_text(f'text,label\n"{WORDS}",refund\n')
    assert "a member's own message" in bring(bot, read_faq(tmp_path / "log.csv")).warnings[0]
    bot.member.says("Mina here")
    bot.moderator.says("/label 2 refund")
    assert not bring(bot, faq_of({"tag": "refund", "patterns": ["Mina here"]})).change


def test_a_dry_run_finds_those_that_the_intents_file_already_has(bot):
    bot.member.says("opening hours")
    bot.moderator.says("/label 2 hours")
    report = transfer.import_faq(bot.app.kb, bot.app.settings, "telegram:1", read_faq(bot.file), dry_run=True)
    assert report.warnings[0].startswith('"opening hours" under "hours" is a member')
