"""The overview and /stats, against counts made from the log's texts and replies alone."""

import re
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from bot.conversation import answering
from tests.bot.community import FAQ, GROUP
from tests.dashboard.browsing import SITE, Tab
from tests.postgres import on_both_databases, url_for

ACTIONS = "def stock(request):\n    raise OSError\n\ndef queue(request):\n    return 'Two ahead of you.'\n"
MORE = [
    {"tag": "stock", "patterns": ["is it in stock"], "action": "stock"},
    {"tag": "queue", "patterns": ["how long is the queue"], "action": "queue"},
    {
        "tag": "table",
        "patterns": ["book a table"],
        "slots": {"guests": {"required": True, "prompt": "For how many?"}},
        "responses": ["Booked."],
    },
]
ANSWERS = {"Refunds take three days.": "refund", "Two ahead of you.": "queue", "Booked.": "table"}
NO_QUESTIONS = "cancel", "four"
DAY = 86400


def a_busy_fortnight(bot, monkeypatch):
    ann, bob = bot.member, bot.person("4", "discord")
    for text in ("qwzx", "vbnk", "jjjj", "plok"):
        bot.guesses(text, "refund", decision="suggest" if text == "plok" else "unknown")
    with monkeypatch.context() as past:
        past.setattr(answering, "time", SimpleNamespace(time=lambda: time.time() - 10 * DAY))
        for text in ("qwzx", "qwzx", "qwzx", "refund my order"):
            ann.says(text)
    for text in ("qwzx", "vbnk", "vbnk", "jjjj", "is it in stock", "how long is the queue"):
        bob.says(text)
    for text in ("book a table", "cancel", "book a table", "four", "book a table"):
        ann.says(text)
    bob.presses(bob.says("refund my order"), "Wrong")
    bob.presses(bob.presses(bob.says("plok"), "refund"), "Helped")
    bot.admin.at(GROUP).says("/listen on")
    bot.guesses("vbnk", "refund", decision="suggest")
    bot.person("5").at(GROUP).chats("vbnk")
    bot.admin.says("/teach hours | All day.")
    bot.admin.says(f"/label {next(one.id for one in bot.log() if one.text == 'jjjj')} hours")


@on_both_databases
def test_each_figure_is_what_the_log_says_for_its_period(community, tmp_path, monkeypatch, kind):
    (tmp_path / "actions.py").write_text(ACTIONS)
    bot = community(
        {"entities": {"guests": {"values": ["four"]}}, "intents": FAQ["intents"] + MORE},
        actions=tmp_path / "actions.py",
        dashboard={"public_url": SITE},
        database_url=url_for(kind),
    )
    a_busy_fortnight(bot, monkeypatch)
    tab = Tab.of(bot.admin)
    for days, misses in ((7, "vbnk 2 qwzx 1"), (30, "qwzx 4 vbnk 2")):
        log = [one for one in bot.log() if one.time > time.time() - days * DAY and one.reply]
        asked = sum(one.text not in NO_QUESTIONS for one in log)
        answers = Counter(ANSWERS[one.reply] for one in log if one.reply in ANSWERS)
        rated = [one.helped for one in log if one.helped is not None]
        share, helped = f"{answers.total() / asked:.0%}", f"{sum(rated) / len(rated):.0%}"
        page = tab.open("/", days=days)
        assert f"Questions {asked} " in page and f"Answered {share} Answers: {answers.total()} " in page
        assert f"Helped {helped} Ratings: {len(rated)} " in page
        assert f"how do I get a refund {answers['refund']} how long is the queue 1 book a table 1 " in page
        assert re.search("and unanswered (.*) By platform", page.text)[1] == misses
        if days == 7:
            stats = bot.admin.says("/stats week")
            assert f"Questions: {asked}, answered: {share}" in stats and f"helped: {helped}" in stats
            assert stats.text.endswith("Top misses\n2 × vbnk\n1 × qwzx")


@pytest.mark.parametrize("mended", ["by a wording", "by the model"])
def test_a_miss_that_would_now_be_answered_is_not_listed(bot, moderator, mended):
    bot.member.says("qwzx")
    assert "qwzx" in moderator.open("/")
    if mended == "by a wording":
        moderator.post("/intents/try", text="qwzx", tag="hours")
    else:
        bot.guesses("qwzx", "hours")
    assert "qwzx" not in moderator.open("/")
