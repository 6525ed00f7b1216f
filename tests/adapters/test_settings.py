import pytest
from pydantic import ValidationError

from adapters.base import split_command
from adapters.settings import DiscordSettings, TelegramSettings


@pytest.mark.parametrize("written", [[12, 34], ["12", " 34 "], "12, 34", "12 034"])
def test_ids_are_read_however_they_are_written(written):
    assert TelegramSettings(admins=written).admins == ("12", "34")


def test_discord_is_paced_unless_it_is_behind_a_proxy_and_no_rate_is_set():
    proxy = {"api_url": "http://127.0.0.1:3000/api/v10"}
    tables = [{}, {"api_url": "https://discord.com/api/v10/"}, proxy, proxy | {"max_messages_per_second": 9}]
    assert [DiscordSettings(**table).max_messages_per_second for table in tables] == [50, 50, 0, 9]


def test_a_token_is_trimmed_and_never_shown():
    settings = TelegramSettings(token=" 1:secret\n")
    assert settings.token.get_secret_value() == "1:secret"
    assert "1:secret" not in repr(settings)


@pytest.mark.parametrize(
    ("table", "values", "advice"),
    [
        (TelegramSettings, {"admins": ["@ann"]}, "send /id"),
        (DiscordSettings, {"token": "Bot hush-hush"}, "Copy the token again"),
        (TelegramSettings, {"api_url": "api.telegram.org"}, "https://"),
        (DiscordSettings, {"gateway_url": "https://gateway.discord.gg"}, "wss://"),
        (TelegramSettings, {"token": "hush-hush", "webhook_url": "https://x.org"}, "needs a webhook_secret"),
        (TelegramSettings, {"webhook_url": "https://x.org", "webhook_secret": "hush-hush!"}, "letters, digits"),
        (DiscordSettings, {"shard_count": 2, "shards": [2]}, "from 0 to 1"),
    ],
)
def test_a_mistake_names_its_fix_and_no_secret(table, values, advice):
    with pytest.raises(ValidationError, match=advice) as failure:
        table(**values)
    assert "hush-hush" not in str(failure.value)


@pytest.mark.parametrize(
    ("text", "command"),
    [
        (" /Help ", ("help", "", "")),
        ("/ask@myna_bot one\ntwo", ("ask", "myna_bot", "one\ntwo")),
        ("/ask\u3000几点开门", ("ask", "", "几点开门")),
        ("/usr/bin is missing", None),
        ("and/or", None),
    ],
)
def test_a_command_is_told_from_other_text(text, command):
    assert split_command(text) == command
