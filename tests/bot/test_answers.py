import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.markup import parse
from bot.conversation.choosing import Chooser, Rotation
from bot.i18n import Catalogue, storable
from nlp.calibration import Guess
from tests.bot.community import FAQ, GROUP


def test_a_question_is_answered_and_logged(bot):
    assert bot.member.says("When are you OPEN??").text == "From 9 to 5."
    [message] = bot.log()
    assert (message.text, message.intent, message.reply) == ("When are you OPEN??", "hours", "From 9 to 5.")
    assert (message.confidence, message.model_version) == (1.0, 1)


@pytest.mark.parametrize("text", ["qwzx vbnk", "???", "🙂🙂", "\0\ud800"])
def test_nonsense_is_never_answered(bot, text):
    assert "don't know" in bot.member.says(text)


def test_an_event_that_comes_twice_is_logged_and_counted_once(bot):
    event = bot.member.event("message", "opening hours")
    bot.member.does(event)
    bot.member.does(event)
    assert len(bot.log()) == 1
    assert "Questions: 1," in bot.moderator.says("/stats")


def test_an_intent_without_a_response_replies_as_if_unknown(community):
    bot = community({"intents": [*FAQ["intents"], {"tag": "mute", "patterns": ["say nothing"]}]})
    assert "don't know" in bot.member.says("say nothing")


def test_the_reply_is_in_the_language_of_the_message_else_of_the_client(bot):
    bot.guesses("몇 시에 열어요", "hours")
    bot.guesses("9?", "hours")
    assert bot.member.says("몇 시에 열어요").text == "9시부터 5시까지예요."
    assert bot.person("4", locale="ko").says("9?").text == "9시부터 5시까지예요."
    assert "不知道" in bot.member.says("独角兽皮肤")


def test_a_name_in_a_reply_stays_text(bot):
    name = "**[click](https://example.org)** {name}"
    assert parse(bot.person("4", name=name).says("hello").reply.text) == (f"Hello, {name}!", ())


@given(st.lists(st.text(), min_size=2, max_size=5, unique=True))
def test_no_response_comes_twice_running(responses):
    rotation = Rotation()
    picks = [rotation.pick("here", responses) for _ in range(20)]
    assert all(first != second for first, second in pairwise(picks))


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_stored(text):
    assert b"\0" not in storable(text).encode()


def test_an_unsure_guess_offers_titles_and_the_pick_is_answered_and_queued(bot):
    bot.guesses("about my order", "refund", "hours", "greeting", decision="suggest")
    offer = bot.member.says("about my order")
    assert list(offer.buttons) == ["how do I get a refund", "When are you open?", "Ask a moderator"]
    assert "person who asked" in bot.person("4").presses(offer, "When are you open?")
    assert bot.member.presses(offer, "When are you open?").text == "From 9 to 5."
    assert bot.member.presses(offer, "When are you open?") is None
    assert "The asker picked hours" in bot.moderator.says("/review")


def test_questions_too_long_for_a_button_are_listed_whole(community):
    title = "Why does my *parcel* show as delivered, " + "although nothing has arrived at my door " * 3 + "yet?"
    bot = community({"intents": [*FAQ["intents"][:3], FAQ["intents"][3] | {"title": title}]})
    bot.guesses("about my order", "refund", "shipping", decision="suggest")
    offer = bot.member.says("about my order")
    assert offer.text.splitlines()[1:] == ["1 · how do I get a refund", f"2 · {title}"]
    assert bot.member.presses(offer, "2").text == "See the tracking page."


@pytest.mark.parametrize("scale", [1, 0.01])
def test_what_is_suggested_does_not_depend_on_the_scale_of_scores(bot, scale):
    ranking = ("refund", 0.9 * scale), ("greeting", 0.8 * scale), ("hours", 0.7 * scale), ("shipping", 0.01 * scale)
    chooser, guess = Chooser(bot.app.kb.current.faq, False, ["en"]), Guess("refund", 0.5, "suggest", False, ranking, 0)
    assert [intent.tag for intent in chooser.suggestions(guess)] == ["refund", "hours"]
    assert chooser.suggestions(replace(guess, decision="unknown")) == []


def test_only_the_askers_first_verdict_counts_and_it_teaches_nothing(bot):
    answer = bot.member.at(GROUP).says("opening hours")
    assert "person who asked" in bot.person("4").at(GROUP).presses(answer, "Helped")
    bot.member.presses(answer, "Wrong")
    bot.member.presses(answer, "Helped")
    assert "Rated answers: 1, helped: 0%" in bot.moderator.says("/stats day")
    assert "answer was wrong" in bot.moderator.says("/review")
    assert bot.log()[0].label is None


def test_faq_lists_searches_and_answers(bot):
    listing = bot.member.says("/faq")
    assert "1 · When are you open?" in listing and "hello" not in listing
    assert bot.member.presses(listing, "1").text == "From 9 to 5."
    assert bot.member.presses(bot.member.says("/faq parcel"), "1").text == "See the tracking page."
    assert "nothing like that" in bot.member.says("/faq qwzx")


def test_an_operator_can_change_the_bots_own_words(community, tmp_path):
    (tmp_path / "locales").mkdir()
    (tmp_path / "locales/en.toml").write_text('[answer]\nunknown = "No idea."\n[label]\nleave = "Retired."')
    assert community().member.says("qwzx").text == "No idea."


def test_every_language_has_every_phrase_with_the_same_blanks():
    english, *others = (Catalogue().languages[code].phrases for code in ("en", "ko", "zh"))
    for phrases in others:
        for key, text in english.items():
            assert set(re.findall(r"\{\w+\}", phrases[key])) == set(re.findall(r"\{\w+\}", text)), key
            assert phrases[key] != text or not re.search(r"[a-z]{3}", re.sub(r"\{\w+\}", "", text)), key
