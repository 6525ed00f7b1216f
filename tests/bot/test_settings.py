import re
from pathlib import Path

import pytest
from typer.main import get_command

from bot.cli import cli
from bot.commands.registry import COMMANDS
from bot.errors import UserError
from bot.settings import load_settings

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"
MANUAL = (EXAMPLE.parent / "docs/settings.md").read_text(encoding="utf-8")


@pytest.fixture
def config(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "config.toml").write_text(text, encoding=encoding)
        return load_settings(tmp_path / "config.toml")

    return load


def test_paths_start_at_the_config_files_folder(config, tmp_path):
    settings = config('intents = "faq/mine.json"')
    assert (settings.intents, settings.data_dir) == (tmp_path / "faq/mine.json", tmp_path / "data")


def test_the_environment_beats_the_file(config, monkeypatch):
    monkeypatch.setenv("MYNA_TELEGRAM__TOKEN", "2:env")
    monkeypatch.setenv("MYNA_DISCORD__ADMINS", "[7, 8]")
    settings = config('[telegram]\ntoken = "1:file"\nadmins = [5, "6"]', "utf-8-sig")
    assert settings.telegram.token.get_secret_value() == "2:env"
    assert (settings.telegram.admins, settings.discord.admins) == (("5", "6"), ("7", "8"))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[telegram]\nadmin = [1]", "Did you mean telegram.admins?"),
        ('[telegran]\ntoken = "1:secret"', "Did you mean telegram?"),
        ("[telegram]\ntoken = 1:secret", "line 2"),
        ('[telegram]\ntoken = "1:secret here"', "Copy the token again"),
        ('[telegram]\nadmins = ["@ann"]', "send /id"),
        ('[discord]\ndirect_messages = "members"', "discord.communities"),
    ],
)
def test_a_mistake_is_named_without_the_token(config, text, told):
    with pytest.raises(UserError) as error:
        config(text)
    assert told in str(error.value) and "secret" not in str(error.value)


def test_the_example_config_shows_true_defaults(config):
    shown = config(re.sub(r"(?m)^# (\w+ = )", r"\1", EXAMPLE.read_text(encoding="utf-8")))
    assert shown.model_dump() == config("").model_dump()


def test_the_manual_lists_every_setting_with_its_default(config):
    listed = {}
    for heading, rows in re.findall(r"(?ms)^### (.*?)$(.*?)(?=^##)", MANUAL):
        for prefix in [f"{table}." for table in re.findall(r"\[(\w+)\]", heading)] or [""]:
            listed |= {prefix + key: value for key, value in re.findall(r"(?m)^\| `(\w+)` \| (?:`(.+?)`|unset)", rows)}
    defaults = config("").model_dump()
    tables = {name: table for name, table in defaults.items() if isinstance(table, dict)}
    keys = {f"{name}.{key}" for name, table in tables.items() for key in table}
    assert listed.keys() == keys | (defaults.keys() - tables.keys())
    assert config("\n".join(f"{key} = {value}" for key, value in listed.items() if value)).model_dump() == defaults


def test_the_manual_lists_every_command():
    assert set(re.findall(r"`myna (\w+)", MANUAL)) - {"COMMAND"} == set(get_command(cli).commands)
    assert set(re.findall(r"`/(\w+)", MANUAL)) >= set(COMMANDS)
