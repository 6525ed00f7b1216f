from dataclasses import replace

import pytest

from adapters.base import Chat
from bot.serving.flood import BURST, FloodGuard
from bot.serving.scheduler import Scheduler
from bot.settings import Settings
from tests.bot.community import ADMIN, GROUP, MEMBER

MODS = Chat("-200", community="-200")


def test_by_default_the_bot_neither_answers_nor_keeps_what_it_overhears(bot):
    assert bot.member.at(GROUP).chats("opening hours") is None
    assert bot.log() == []


def test_a_shadowed_channel_logs_what_the_bot_would_have_said(bot):
    bot.admin.at(GROUP).says("/listen shadow")
    assert bot.member.at(GROUP).chats("opening hours") is None
    assert bot.member.at(GROUP).chats("qwzx") is None
    assert [(message.mode, message.reply) for message in bot.log()] == [("shadow", "From 9 to 5.")]
    assert "shadow channels: 1" in bot.admin.says("/stats")


def test_a_listening_bot_answers_only_members_sure_questions_and_then_cools_down(bot):
    bot.admin.at(GROUP).says("/listen on")
    bot.guesses("money", "refund", certain=False)
    ann = bot.member.at(GROUP)
    assert [ann.chats(text) for text in ("hello", "qwzx", "money")] == [None] * 3
    assert bot.moderator.at(GROUP).chats("opening hours") is None
    assert ann.chats("opening hours").text == "From 9 to 5."
    assert bot.person("4").at(GROUP).chats("when are you open") is None
    assert ann.at(replace(GROUP, topic="7")).chats("opening hours").text == "From 9 to 5."
    assert ann.says("opening hours").text == "From 9 to 5."


@pytest.mark.parametrize(
    ("deaf", "fix"), [("privacy_mode", "/setprivacy"), ("content_intent", "Message Content Intent")]
)
def test_listen_says_how_to_let_the_bot_hear(bot, deaf, fix):
    bot.outbox.deaf = deaf
    assert fix in bot.admin.at(GROUP).says("/listen on")


def test_a_private_faq_stays_in_its_community(community):
    bot = community(telegram={"communities": [GROUP.id], "direct_messages": "members"})
    stranger = bot.person("9")
    bot.outbox.members.add((GROUP.id, MEMBER))
    assert bot.member.says("opening hours").text == "From 9 to 5."
    assert stranger.at(MODS).says("opening hours") is None
    assert stranger.at(MODS).says("/faq") is None
    for attempt in (stranger.says("opening hours"), stranger.says("/faq"), stranger.forges("faq:0")):
        assert "only answer in my own community" in attempt
    assert "9" in stranger.says("/id")
    assert len(bot.log()) == 1


def test_on_joining_the_bot_says_how_to_reach_it_and_tells_the_admins(bot):
    adder = bot.member.at(GROUP)
    assert "/ask@myna_bot" in adder.does(adder.event("joined", "privacy_mode"))
    Scheduler(bot.app).tell_notices()
    assert bot.outbox.sent[0][0] == ADMIN and "The shop" in bot.told()


def test_a_group_keeps_its_settings_when_it_becomes_a_supergroup(community):
    bot = community(telegram={"communities": [GROUP.id]})
    admin = bot.admin.at(GROUP)
    admin.says("/listen on")
    admin.does(admin.event("moved", "-1005"))
    assert bot.member.at(Chat("-1005", community="-1005")).chats("opening hours").text == "From 9 to 5."


def test_human_tells_the_moderators_once_and_the_bot_keeps_quiet_until_released(bot):
    bot.admin.at(MODS).says("/mod here")
    assert "told the moderators" in bot.member.presses(bot.member.says("qwzx vbnk"), "Ask a moderator")
    assert "already know" in bot.member.says("/human")
    [(chat, notice)] = bot.outbox.sent
    assert chat == MODS.id and "qwzx vbnk" in notice
    assert bot.member.says("opening hours") is None
    assert bot.person("4").says("opening hours").text == "From 9 to 5."
    assert "Ann again" in bot.moderator.at(MODS).presses(notice, "Done")
    assert bot.member.says("opening hours").text == "From 9 to 5."


def test_without_a_moderators_chat_human_tells_the_admins(bot):
    bot.member.says("/human my parcel is wet")
    assert bot.outbox.sent[0][0] == ADMIN and "my parcel is wet" in bot.told()
    assert "Ann again" in bot.admin.says("/release")


def test_if_nobody_can_be_told_the_bot_says_so_and_keeps_answering(bot):
    bot.outbox.reachable = False
    assert "couldn't reach" in bot.member.says("/human")
    assert bot.member.says("opening hours").text == "From 9 to 5."


def test_a_flooder_waits_and_nobody_else_does(bot):
    guard = FloodGuard(Settings())
    delays = [guard.delay(bot.member.at(GROUP).event("message"), now=0) for _ in range(BURST + 2)]
    assert delays == [0] * BURST + [10, 20]
    assert guard.delay(bot.person("4").at(GROUP).event("message"), now=0) == 0
    assert guard.delay(bot.member.at(GROUP).event("message"), now=100) == 0
