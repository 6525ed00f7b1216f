import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from bot.errors import UserError
from bot.settings import Settings, load_settings

EXAMPLE = Path(__file__).parents[2] / "config.example.toml"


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


def test_the_example_config_shows_every_setting_with_its_default(config):
    text = EXAMPLE.read_text(encoding="utf-8")
    shown = config(re.sub(r"(?m)^# (\w+ = (?!.*# no default))", r"\1", text))
    assert shown.model_dump() == config("").model_dump()
    for name, field in Settings.model_fields.items():
        for key in type(field.default).model_fields if isinstance(field.default, BaseModel) else [name]:
            assert re.search(rf"(?m)^(# )?{key} = ", text), key
