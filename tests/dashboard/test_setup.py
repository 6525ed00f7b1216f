"""The set-up's rights and refusals. tests/slow/test_first_run.py takes the whole way in a browser."""

import re

import pytest

from bot import admin_codes, sessions
from bot.settings import load_settings
from bot.store import records
from bot.store.records import Visitor
from tests.bot.community import GROUP
from tests.dashboard.browsing import SITE, Tab
from tests.dashboard.test_access import pass_time


@pytest.fixture
def config(bot, tmp_path):
    """The bot, started again from a file."""
    path = tmp_path / "config.toml"
    path.write_text(
        f'[telegram]\nadmins = [1] # Ann\nmoderators = [2]\ndirect_messages = "off"\n'
        f'[model]\nencoder = "none"\n[dashboard]\npublic_url = "{SITE}"\n'
    )
    bot.settings = load_settings(path)
    bot.restart()
    return path


@pytest.fixture
def operator(bot, config):
    tab = Tab(bot)
    tab.open(sessions.issue_link(bot.app.db, Visitor.operator()))
    tab.press("Sign in")
    return tab


def test_only_the_operator_sets_up_or_has_an_address_fetched(admin):
    assert {admin.open(address).status for address in ("/setup", "/setup/state", "/setup/token/telegram")} == {403}
    for address in (
        "/setup/token/telegram",
        "/setup/admin/telegram",
        "/setup/keep",
        "/setup/assistant",
        "/intents/transfer",
    ):
        assert "Only the bot's operator" in admin.post(address, token="1:a", address="not fetched")
    assert "Fetch the page" not in admin.open("/intents/transfer")


def test_a_path_is_no_address(operator, config):
    assert "starts with https://" in operator.post("/intents/transfer", address=str(config))


@pytest.mark.parametrize("typed", ["", '""', "my token is 1:secret", "1:secret\n[dashboard]"])
def test_what_cannot_be_a_token_is_neither_saved_nor_shown(operator, config, typed):
    before, page = config.read_text(), operator.post("/setup/token/telegram", token=typed)
    assert "no token has" in page and "1:secret" not in page.response.text and config.read_text() == before


def test_the_overview_tells_admins_what_is_left(bot, admin, moderator):
    assert "No platform is connected" in admin.open("/") and "What is left" not in moderator.open("/")
    bot.member.says("hello")
    assert "What is left" not in admin.open("/")


def test_the_assistants_key_is_never_shown_and_stays_with_its_address(bot, operator, config):
    def save(**typed):
        operator.open("/setup")
        assert "sk-secret" not in operator.press("Save the assistant", **typed).response.text
        assert bot.settings.assistant == load_settings(config).assistant
        return bot.settings.assistant.api_key.get_secret_value()

    assert save(url="https://one.example/v1", model="", api_key="sk-secret") == "" and "name of the" in operator.page
    assert save(url="one.example", model="big", api_key="sk-secret") == "" and "must look like" in operator.page
    assert save(url="https://one.example/v1", model="big", api_key="sk-secret") == "sk-secret"
    assert save(url="https://one.example/", model="bigger") == "sk-secret"
    assert save(url="https://two.example/v1") == "" and "sk-secret" not in config.read_text()


def test_a_key_from_the_environment_goes_to_no_new_address(operator, config, monkeypatch):
    monkeypatch.setenv("MYNA_ASSISTANT__API_KEY", "sk-secret")
    assert "MYNA_ASSISTANT__API_KEY" in operator.post("/setup/assistant", url="https://two.example/v1", model="big")
    assert "two.example" not in config.read_text()


def test_the_dashboard_can_be_kept(operator, config):
    operator.open("/setup")
    assert "Always start it" not in operator.press("Always start it with the bot")
    assert load_settings(config).dashboard.enabled


@pytest.mark.parametrize("message", ["/start {}", "{}", " `{}` ", "https://t.me/myna_bot?start={}"])
def test_a_code_makes_one_admin_even_where_private_chats_are_off(bot, config, message):
    code, spare = (admin_codes.issue(bot.app.db, "telegram") for _ in range(2))
    assert "has been used" in bot.person("3", "discord").says(code)
    assert "now this bot's admin" in bot.member.says(message.format(code))
    assert "Moderators" in bot.member.says("/mod") and re.search(r"admins = \[1, 3\] # Ann", config.read_text())
    assert all("has been used" in bot.person("4").says(each) for each in (code, spare))
    assert bot.log() == []


def test_a_code_expires_and_dies_when_its_sender_is_unknown(bot, config, monkeypatch):
    seen, old = (admin_codes.issue(bot.app.db, "telegram") for _ in range(2))
    assert "can't tell who" in bot.person("5", anonymous=True).at(GROUP).says(seen)
    assert "has been used" in bot.member.says(seen)
    pass_time(monkeypatch, records.ADMIN_CODE_HOURS * 3600 + 1)
    assert "too old" in bot.member.says(old) and bot.settings.telegram.admins == ("1",)


def test_a_code_outlasts_a_failure_to_save(bot, config):
    code, good = admin_codes.issue(bot.app.db, "telegram"), config.read_text()
    config.write_text("[telegram")
    assert "can't be written" in bot.member.says(code)
    config.write_text(good)
    assert "now this bot's admin" in bot.member.says(code)


@pytest.mark.parametrize("looks_meanwhile", [True, False])
def test_a_moderator_taken_out_of_the_config_is_out_for_good(bot, config, looks_meanwhile):
    tab, before = Tab.of(bot.moderator), config.read_text()
    config.write_text(before.replace("[2]", "[]"))
    if looks_meanwhile:
        assert tab.open("/").status == 403
    else:
        sessions.follow_staff(bot.app.kb, bot.settings)
    config.write_text(before)
    sessions.follow_staff(bot.app.kb, bot.settings)
    assert tab.open("/").status == 401 and Tab.of(bot.moderator).open("/").status == 200


def test_authors_go_by_name(bot, operator):
    Tab.of(bot.admin).post("/models/retrain")
    bot.settle()
    assert "Ann" in operator.open("/models") and "telegram:1" not in operator.page
    operator.post("/models/retrain")
    bot.settle()
    assert "The operator" in Tab.of(bot.moderator).open("/models")
