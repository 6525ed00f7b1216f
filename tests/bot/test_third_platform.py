"""A platform that the bot has never heard of needs only its registry entry. Its ids have letters and colons."""

import re

import pytest
from pydantic import create_model

from adapters.base import Chat
from adapters.registry import PLATFORMS, Platform
from adapters.settings import PlatformSettings
from bot.serving.runner import adapters_for
from bot.settings import Settings, platform_tables
from tests.bot.community import Community, Recorder

ADMIN, ANN, BOB = "@Root:lark.org", "@Ann:lark.org", "@Ann:lark.org:8448"
ROOM, STAFF_ROOM = Chat("!Shop:lark.org", "+Town:lark.org"), Chat("!Staff:lark.org", "+Town:lark.org")


class LarkSettings(PlatformSettings):
    admins: tuple[str, ...] = ()
    moderators: tuple[str, ...] = ()
    communities: tuple[str, ...] = ()


async def no_profile(settings):
    raise AssertionError("Only `myna init` and `myna doctor` ask for it.")


LARK = Platform(
    settings=LarkSettings,
    adapter=lambda settings: Recorder([]),
    profile=no_profile,
    user_id=lambda text: text if re.fullmatch(r"@\w+:\S+", text) else None,
    where_tokens_are="Ask the lark.",
    how_to_reach="open {link}",
)


@pytest.fixture
def bot(community, monkeypatch):
    monkeypatch.setitem(PLATFORMS, "lark", LARK)
    monkeypatch.setattr(Community, "settings_class", create_model("Settings", __base__=Settings, **platform_tables()))
    bot = community(lark={"token": "abc", "admins": [ADMIN], "communities": [ROOM.community]})
    bot.root, bot.ann, bot.bob = (bot.person(user, "lark", name=user[1:]) for user in (ADMIN, ANN, BOB))
    return bot


def test_it_is_served_and_its_questions_are_answered(bot):
    assert [type(adapter) for adapter in adapters_for(bot.settings)] == [Recorder]
    answer = bot.ann.at(ROOM).says("opening hours")
    assert answer.text == "From 9 to 5."
    bot.bob.at(ROOM).forges(helped := next(iter(answer.buttons.values())))
    assert bot.log()[0].helped is None
    bot.ann.at(ROOM).forges(helped)
    assert (bot.log()[0].person, bot.log()[0].helped) == (f"lark:{ANN}", True)
    assert bot.ann.at(Chat("!Other:lark.org", "+Other:lark.org")).says("opening hours") is None


def test_moderators_are_added_and_removed_from_any_platform(bot):
    bot.root.says(f"/mod add {ANN}")
    assert bot.app.access.role(bot.ann.event("message")).name == "MODERATOR"
    assert "only this bot's moderators" in bot.bob.says("/stats")
    assert f"lark:{ANN}" in bot.root.says("/mod")
    bot.admin.says(f"/mod remove lark:{ANN}")
    assert "only this bot's moderators" in bot.ann.says("/stats")


def test_a_member_is_handed_over_and_released(bot):
    bot.root.at(STAFF_ROOM).says("/mod here")
    bot.bob.says("/human")
    bot.ann.says("/human")
    notice = bot.told()
    assert bot.outbox.sent[-1][0] == STAFF_ROOM.id and bot.ann.says("opening hours") is None
    assert len(bot.root.says("/release").buttons) == 2
    bot.root.at(STAFF_ROOM).presses(notice, "Done")
    assert bot.ann.says("opening hours") and not bot.bob.says("opening hours")
    bot.root.says(f"/release {BOB}")
    assert bot.bob.says("opening hours")


def test_a_label_answers_until_its_member_is_forgotten(bot):
    bot.ann.says("qwzx vbnk")
    bot.root.says("/label 1 refund")
    assert bot.bob.says("qwzx vbnk").text == "Refunds take three days."
    assert not bot.ann.says("/privacy").buttons, "its terms were not said to allow consent"
    assert not bot.bob.says(f"/forget {ANN}").buttons
    erase = next(iter(bot.ann.says("/forget").buttons.values()))
    bot.bob.forges(erase)
    assert len(bot.log()) == 2
    bot.ann.forges(erase)
    assert [message.person for message in bot.log()] == [f"lark:{BOB}"]
    assert bot.app.kb.current.known("qwzx vbnk") is None
    bot.root.forges(next(iter(bot.root.says(f"/forget {BOB}").buttons.values())))
    assert bot.log() == []


def test_ids_that_read_alike_once_joined_stay_apart(bot):
    bot.root.at(Chat("!a:b", ROOM.community)).says("/listen on")
    assert bot.ann.at(Chat("!a", ROOM.community, topic="b:")).chats("opening hours") is None
    assert bot.ann.at(Chat("!a:b", ROOM.community)).chats("opening hours").text == "From 9 to 5."
