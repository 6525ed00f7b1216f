import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from bot.conversation.small_talk import MOST_AT_ONCE
from bot.store import generator as stored
from bot.store.tables import questions
from nlp.generator.replying import Generator
from tests.bot.community import GROUP

CHATTER = "the kettle is singing"


def store(bot, packed):
    with bot.app.db.write() as connection:
        stored.replace(connection, packed)


@pytest.fixture
def chatty(community):
    bot = community(generator={"enabled": True})
    bot.guesses(CHATTER, "hours", decision="unknown")
    return bot


def test_it_is_off_by_default(community, packed):
    bot = community()
    store(bot, packed)
    bot.guesses(CHATTER, "hours", decision="unknown")
    assert "I don't know" in bot.member.says(CHATTER)


def test_small_talk_is_marked_logged_and_still_a_miss(chatty, packed):
    store(chatty, packed)
    seen = chatty.member.says(CHATTER)
    assert "Time for tea, then." in seen and "generated" in seen
    assert [payload.startswith("human") for payload in seen.buttons.values()] == [True]
    [logged] = chatty.log()
    assert logged.decision == "unknown" and "Time for tea" in logged.reply
    with chatty.app.db.read() as connection:
        assert connection.scalars(select(questions.c.missed)).all() == [True]


def test_groups_answers_and_suggestions_get_no_small_talk(chatty, packed):
    store(chatty, packed)
    assert "I don't know" in chatty.member.at(GROUP).says(CHATTER)
    assert chatty.member.says("opening hours").text == "From 9 to 5."
    chatty.guesses("it rains again", "hours", decision="suggest")
    assert "Did you mean" in chatty.member.says("it rains again")


def test_a_generated_reply_stays_text(chatty, packed):
    store(chatty, packed)
    chatty.guesses("tell me a secret", "hours", decision="unknown")
    assert "**Never** [click](https://example.org) on `this`." in chatty.member.says("tell me a secret")


def test_a_generator_is_taken_up_without_a_restart_unless_it_is_damaged(chatty, packed):
    assert "I don't know" in chatty.member.says(CHATTER)
    for data, expected in ((b"damaged", "I don't know"), (packed, "Time for tea"), (b"damaged", "Time for tea")):
        store(chatty, data)
        chatty.app.small_talk.refresh()
        assert expected in chatty.member.says(CHATTER)


def test_slow_small_talk_holds_up_nobody(chatty, packed, monkeypatch):
    store(chatty, packed)
    busy = threading.Barrier(MOST_AT_ONCE + 1, timeout=20)
    monkeypatch.setattr(Generator, "reply", lambda *_: str(busy.wait() + busy.wait()))
    events = [chatty.member.event("message", text) for text in [CHATTER] * (MOST_AT_ONCE + 1) + ["opening hours"]]
    *slow, surplus, [hours] = chatty.app.answerer.answer(events)
    assert hours.text == "From 9 to 5."
    with ThreadPoolExecutor(MOST_AT_ONCE) as threads:
        pending = [threads.submit(reply) for reply in slow]
        busy.wait()
        assert "I don't know" in surplus()[0].text
        busy.wait()
    assert all("generated" in future.result()[0].text for future in pending)
