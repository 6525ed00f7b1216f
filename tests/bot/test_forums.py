from dataclasses import replace

import pytest

from adapters.base import Chat
from bot.commands import routing
from tests.bot.community import ADMIN, FAQ, GROUP, MEMBER, MODERATOR

GENERAL = Chat("50", community="5")
HOURS = "When are you open?\nFrom 9 to 5."


def post(number):
    return Chat(str(number), community="5", parent="60", post=True)


def on_discord(bot, user, chat):
    return bot.person(user, "discord").at(chat)


def opens(bot, number, text, user=MEMBER, addressed=False):
    return on_discord(bot, user, post(number)).says(text, opens=True, addressed=addressed)


@pytest.fixture
def forum(bot):
    on_discord(bot, ADMIN, post(100)).says("/listen on")
    return bot


def test_listen_in_a_post_is_for_the_whole_forum_and_nowhere_else(bot):
    assert opens(bot, 101, "opening hours") is None and bot.log() == []
    admin = on_discord(bot, ADMIN, post(100))
    state = admin.says("/listen")
    assert "off in the whole forum <#60>" in state
    assert "on in the whole forum <#60>" in admin.presses(state, "Turn on")
    assert opens(bot, 102, "opening hours").text == HOURS
    assert on_discord(bot, MEMBER, GENERAL).chats("opening hours") is None


@pytest.mark.parametrize(
    "argument", ["on <#60>", "ON #Help", "help on", "on 60", "on https://discord.com/channels/5/60", "on ❓│help"]
)
def test_an_admin_can_name_the_forum(bot, argument):
    assert "whole forum <#60>" in on_discord(bot, ADMIN, GENERAL).says(f"/listen {argument}")
    assert opens(bot, 101, "opening hours").text == HOURS


@pytest.mark.parametrize("argument", ["on #hlep", "on <#61>", "maybe", "on off"])
def test_a_channel_that_is_not_there_changes_nothing(bot, argument):
    assert "has no channel" in on_discord(bot, ADMIN, post(100)).says(f"/listen {argument}")
    assert "Write /listen on" in bot.admin.at(GROUP).says(f"/listen {argument}")
    assert bot.app.kb.current.roster.listening == {}


def test_listen_completes_channels(bot):
    typing = on_discord(bot, ADMIN, GENERAL).event("command", "shadow #he", name="listen")
    assert routing.complete(bot.app, typing) == [("shadow #❓│help", "shadow <#60>")]


def test_listen_off_in_a_post_is_for_that_post_until_it_is_on_again(forum):
    admin, member = (on_discord(forum, user, post(101)) for user in (ADMIN, MEMBER))
    told = admin.says("/listen off")
    assert "this post only" in told and "Here alone it is off" in admin.says("/listen")
    assert member.chats("opening hours") is None
    assert opens(forum, 102, "opening hours").text == HOURS
    admin.says("/listen on")
    assert member.chats("opening hours").text == HOURS
    assert "off in the whole forum" in admin.presses(told, "whole forum")
    assert opens(forum, 103, "opening hours") is None


def test_a_post_is_answered_under_the_faqs_question_where_talk_would_not_be(forum):
    forum.guesses("Sunday\nis anybody there", "hours", certain=False)
    answer = opens(forum, 101, "Sunday\nis anybody there")
    assert (answer.text, list(answer.buttons)) == (HOURS, ["👍 Helped", "👎 Wrong"])
    assert on_discord(forum, MEMBER, post(102)).chats("Sunday\nis anybody there") is None


def test_a_post_gets_suggestions_once(forum):
    forum.guesses("my order", "hours", "refund", "shipping", decision="suggest")
    offer, asker = opens(forum, 101, "my order"), on_discord(forum, MEMBER, post(101))
    assert "may help" in offer and len(offer.buttons) == 4
    assert asker.chats("my order") is None
    assert asker.presses(offer, "When are you open?").text == HOURS


@pytest.mark.parametrize(("tag", "decision"), [("hours", "unknown"), ("greeting", "answer"), ("greeting", "suggest")])
def test_a_post_that_the_bot_cannot_help_with_waits_for_review(forum, tag, decision):
    forum.guesses("Hi all\nit broke", tag, decision=decision, certain=True)
    assert opens(forum, 101, "Hi all\nit broke") is None
    assert [(message.decision, message.reply) for message in forum.log()] == [("unknown", None)]
    assert "it broke" in forum.moderator.says("/review")
    assert "Questions: 1," in forum.moderator.says("/stats")


def test_a_post_that_mentions_the_bot_gets_a_reply_without_listening_but_never_small_talk(bot):
    assert opens(bot, 101, "opening hours", addressed=True).text == HOURS
    assert "don't know" in opens(bot, 102, "hello", addressed=True)


def test_the_cooldown_holds_within_a_post_and_never_silences_another(forum):
    assert opens(forum, 101, "opening hours").text == HOURS
    assert on_discord(forum, "4", post(101)).chats("opening hours") is None
    assert opens(forum, 102, "opening hours", user="4").text == HOURS
    assert opens(forum, 103, "opening hours", user=MODERATOR) is None


def test_a_forum_in_shadow_logs_every_post_and_says_nothing(bot):
    assert "shadow in the whole forum" in on_discord(bot, ADMIN, post(100)).says("/listen shadow")
    bot.guesses("my order", "refund", decision="suggest")
    for number, text in enumerate(["opening hours", "my order", "qwzx"], 101):
        assert opens(bot, number, text) is None
    assert [message.decision for message in bot.log()] == ["answer", "suggest", "unknown"]
    assert bot.log()[0].reply.endswith("From 9 to 5.") and "shadow channels: 1" in bot.admin.says("/stats")


def test_the_longest_post_reaches_the_classifier_and_the_log_whole(forum):
    text = "t" * 128 + "\n" + "word " * 819 + "?"
    forum.guesses(text, "hours")
    assert opens(forum, 101, text).text == HOURS
    assert forum.log()[0].text == text


def test_the_asker_gives_a_slot_in_their_post_without_a_mention(community):
    stock = {"tag": "stock", "patterns": ["is it in stock"], "responses": ["{count} are ready."]}
    bot = community(
        {"intents": [*FAQ["intents"], stock | {"slots": {"count": {"entity": "number", "required": True}}}]}
    )
    on_discord(bot, ADMIN, post(100)).says("/listen on")
    assert opens(bot, 101, "is it in stock").text == "is it in stock\nWhich count?"
    asker = on_discord(bot, MEMBER, post(101))
    assert asker.chats("qwzx") is None
    assert asker.chats("12").text == "12 are ready."


def open_topic(someone, title):
    someone.does(someone.event("opened", title, addressed=False))


def test_a_topics_title_joins_only_its_openers_first_message_also_after_a_restart(bot):
    bot.admin.at(GROUP).says("/listen on")
    asker = bot.member.at(replace(GROUP, topic="7"))
    open_topic(asker, "When are")
    bot.restart()
    assert bot.person("4").at(asker.chat).chats("qwzx") is None
    first = asker.event("message", "you open?", addressed=False)
    assert [asker.does(first).text for _ in range(2)] == [HOURS] * 2
    assert asker.chats("qwzx") is None
    assert [message.text for message in bot.log()] == ["When are\nyou open?"]


def test_listen_in_a_topic_is_for_that_topic_and_other_titles_are_not_kept(bot):
    bot.admin.at(replace(GROUP, topic="7")).says("/listen on")
    asker = bot.member.at(replace(GROUP, topic="8"))
    open_topic(asker, "A secret")
    assert asker.says("opening hours").text == "From 9 to 5."
    assert [message.text for message in bot.log()] == ["opening hours"]
