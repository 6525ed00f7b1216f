import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.registry import COMMANDS, PRESSES, menu
from bot.commands.routing import complete
from bot.i18n import Catalogue
from bot.knowledge.index import short_id
from bot.people import Role
from tests.bot.community import ADMIN, GROUP


def names(registry, *roles):
    return {name for name, entry in registry.items() if entry.role in roles}


def test_each_command_has_its_role():
    assert names(COMMANDS, Role.MEMBER) == {"start", "help", "ask", "faq", "human", "id", "privacy", "forget"}
    assert names(COMMANDS, Role.ADMIN) == {"retrain", "rollback", "draft", "documents", "listen", "mod"}


def test_the_menu_fits_both_platforms():
    assert all(0 < len(text) <= 100 for entry in menu(Catalogue()) for text in entry.help.values())


def test_a_member_is_refused_every_command_and_button_of_the_team(bot):
    bot.member.says("qwzx")
    for name in names(COMMANDS, Role.MODERATOR, Role.ADMIN):
        assert "Sorry, only" in bot.member.says(f"/{name}")
    for name in names(PRESSES, Role.MODERATOR, Role.ADMIN):
        assert "Sorry, only" in bot.member.forges(f"{name}:queue:1:{short_id('hours')}")
    assert complete(bot.app, bot.member.event("command", name="label")) == []
    assert bot.log()[0].label is None


@pytest.mark.parametrize("name", sorted(names(COMMANDS, Role.ADMIN)))
def test_a_moderator_is_no_admin(bot, name):
    assert "only this bot's admins" in bot.moderator.says(f"/{name}")


def test_an_anonymous_sender_has_no_role(bot):
    assert "Sorry, only" in bot.person(ADMIN, anonymous=True).at(GROUP).says("/retrain")


def test_a_discord_role_makes_a_moderator(community):
    bot = community(discord={"moderator_roles": ["77"]})
    assert "Nothing waits" in bot.person("9", "discord", roles=("77",)).at(GROUP).says("/review")
    assert "Sorry, only" in bot.person("9", "discord", roles=("78",)).at(GROUP).says("/review")


def test_an_admin_adds_and_removes_moderators(bot):
    assert "Ann is now a moderator" in bot.admin.at(GROUP).says("/mod add", quoted=bot.member.event("message", "hi"))
    assert "Nothing waits" in bot.member.says("/review")
    assert "Sorry, only" in bot.person("3", "discord").says("/review")
    assert "Ann (telegram:3)" in bot.admin.says("/mod")
    assert "no longer" in bot.admin.says("/mod remove 3")
    assert "Sorry, only" in bot.member.says("/review")
    assert "config file" in bot.admin.says("/mod remove 2")


def test_help_lists_only_what_the_caller_may_do(bot):
    assert "/retrain" in bot.admin.says("/help")
    assert "/review" not in bot.member.says("/help")
    assert "Try /privacy" in bot.member.says("/privcy")
    assert bot.member.at(GROUP).says("/ban") is None


@pytest.mark.slow
def test_no_payload_breaks_a_handler(bot):
    bot.member.says("qwzx")
    harmless = sorted(PRESSES.keys() - {"erase", "forget", "remove"})
    argument = st.sampled_from(["", "0", "1", "-1", "9" * 30, "queue", "message", "topic", "é", short_id("hours")])

    @given(st.data())
    def forge(data):
        for name in harmless:
            count = len(inspect.signature(PRESSES[name].handler).parameters) - 1
            payload = ":".join([name, *data.draw(st.lists(argument, min_size=count, max_size=count + 1))])
            reply = bot.admin.forges(payload)
            assert reply is None or reply.text

    forge()
