import stat
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot import config_file
from bot.errors import Refusal, UserError
from bot.settings import load_settings, starter_file
from bot.store.database import Database


@pytest.fixture
def db(tmp_path):
    yield (db := Database(tmp_path / "data", ""))
    db.close()


@pytest.fixture
def config(tmp_path):
    return tmp_path / "config.toml"


@pytest.mark.parametrize(
    "written",
    [
        "# Mine\nkeep_days = 7",
        "# Mine\nkeep_days = 7\ntelegram.admins = [1]\n[model]\n",
        "# Mine\nkeep_days = 7\ntelegram = { admins = [1] }\n",
        "\ufeff# Mine\r\nkeep_days = 7\r\n[telegram]\r\ntoken = 'old' # 내 봇\r\n",
    ],
)
def test_a_value_is_saved_however_the_file_is_written(db, config, written):
    config.write_bytes(written.encode())
    config_file.save(db, settings := load_settings(config), "telegram", {"token": "1:new"})
    assert settings.telegram.token.get_secret_value() == "1:new" and settings == load_settings(config)
    assert settings.keep_days == 7 and config.read_text().count("#") == written.count("#")
    assert stat.S_IMODE(config.stat().st_mode) == 0o600


@given(st.text(st.characters(codec="utf-8")))
def test_any_text_stays_one_value_and_changes_one_line(text):
    old = starter_file("config.example.toml").decode()
    new = config_file.with_values(old, "discord", {"token": text})
    assert tomllib.loads(new)["discord"]["token"] == text
    assert len(set(old.split("\n")) - set(new.split("\n"))) <= 1


def test_without_a_config_the_example_is_written(db, config, monkeypatch):
    monkeypatch.chdir(config.parent)
    config_file.save(db, settings := load_settings(None), "discord", {"token": "abc"})
    assert settings.config == config and "# keep_days" in config.read_text() and settings.discord.token


def test_a_value_that_the_environment_overrules_is_refused(db, config, monkeypatch):
    config.write_text("keep_days = 7")
    monkeypatch.setenv("MYNA_TELEGRAM__TOKEN", "")
    with pytest.raises(Refusal) as refusal:
        config_file.save(db, load_settings(config), "telegram", {"token": "1:new"})
    assert refusal.value.values == {"name": "MYNA_TELEGRAM__TOKEN"} and config.read_text() == "keep_days = 7"


def test_a_broken_file_changes_nothing_and_is_not_overwritten(db, config):
    config.write_text("[telegram]\nadmins = [1]")
    settings = load_settings(config)
    for broken in ("", "[telegram]\nadmins = [1, 2"):
        config.write_text(broken)
        config_file.refresh(settings)
        assert settings.telegram.admins == ("1",)
    with pytest.raises(UserError, match="not valid TOML"):
        config_file.save(db, settings, "telegram", {"token": "1:new"})
    assert config.read_text() == broken
