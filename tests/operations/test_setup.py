"""`myna init` and `myna doctor`."""

import asyncio
import re
import stat
from contextlib import closing

from sqlalchemy import update

from bot import admin_codes
from bot.documents.sources import sources_of
from bot.operating.doctor import examine
from bot.operating.starting import Terminal, initialise
from bot.settings import load_settings
from bot.store import documents, tables
from bot.store.database import Database
from tests.bot.community import FAQ
from tests.fakes.assistant import Assistant
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.installed import Installation


def test_init_asks_nothing_of_a_pipe_and_overwrites_nothing(tmp_path):
    home = Installation(tmp_path)
    told = home.myna("init", "bot", typed="1:token\n").stderr
    assert all(step in told for step in ("BotFather", "invite link", "myna run", "admin"))
    config, intents = tmp_path / "bot/config.toml", tmp_path / "bot/intents.json"
    assert not load_settings(config).telegram.token and stat.S_IMODE(config.stat().st_mode) == 0o600
    config.write_text("keep_days = 7")
    intents.write_text("mine")
    assert home.myna("init", "bot").stderr.count("left as it is") == 3
    assert (config.read_text(), intents.read_text()) == ("keep_days = 7", "mine")


async def test_init_takes_a_newcomer_past_their_mistakes_to_the_links(tmp_path, monkeypatch):
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        for fake in (telegram, discord):
            monkeypatch.setenv(f"MYNA_{fake.platform.upper()}__API_URL", fake.settings()["api_url"])
        answers = iter(["my token is", "1:wrong", f' "{telegram.token}" ', discord.token])
        told = []
        await asyncio.to_thread(initialise, tmp_path / "config.toml", Terminal(told.append, lambda *_: next(answers)))
    settings, told = load_settings(tmp_path / "config.toml"), "\n".join(told)
    assert [table.token.get_secret_value() for table in settings.platforms.values()] == [telegram.token, discord.token]
    for said in ("no token has", "rejected the token", "t.me/myna_bot", "oauth2/authorize"):
        assert said in told
    assert telegram.token not in told and discord.token not in told
    with closing(Database(settings.data_dir, "")) as db:
        admin_codes.redeem(db, settings, "telegram", "12", re.search(r"t.me/myna_bot\?start=(\S+)", told)[1])
    assert load_settings(tmp_path / "config.toml").telegram.admins == ("12",)
    again = []
    initialise(tmp_path / "config.toml", Terminal(again.append, None))
    assert ["Discord" in line for line in again if admin_codes.code_in(line)] == [True]


async def findings(folder):
    found = await asyncio.to_thread(lambda: list(examine(folder / "config.toml")))
    return "\n".join(" ".join(finding) for finding in found)


async def test_doctor_names_the_fix_for_a_token_and_for_privacy_mode_and_writes_nothing(tmp_path):
    async with FakeTelegram(hears=False) as telegram, FakeDiscord(hears=False) as discord:
        Installation(tmp_path, FAQ, telegram=telegram.settings(), discord=discord.settings(admins=[1]))
        found = await findings(tmp_path)
        assert "problem" not in found and found.count("Nobody is admin") == 1
        assert all(fix in found for fix in ("/setprivacy", "Message Content", "oauth2/authorize", "myna train"))
        telegram.revoke()
        assert "problem telegram Telegram rejected the token" in await findings(tmp_path)
        assert set(telegram.calls) == {"getMe", "getWebhookInfo"} and not (tmp_path / "data").exists()


def test_doctor_finds_each_broken_part(community, myna, tmp_path):
    bot, home = community(), Installation(tmp_path, model={"encoder": "none"})
    assert "Version 1" in myna(tmp_path, "doctor")
    with bot.app.db.write() as connection:
        connection.execute(update(tables.archives).values(archive=b"junk"))
    bot.file.write_text('{"intents": [')
    home.configure(actions="missing.py", documents={"sources": ["missing"]})
    found = myna(tmp_path, "doctor", code=1)
    assert [line.split()[1] for line in found.splitlines() if line.startswith("problem")] == [
        "actions",
        "intents",
        "documents",
        "model",
    ]
    assert "myna train" in found
    home.configure(database_url=f"postgresql://myna@/myna?host={tmp_path}")
    assert "problem database" in myna(tmp_path, "doctor", code=1)
    home.configure(keep_day=3)
    assert "Did you mean keep_days" in myna(tmp_path, "doctor", code=1)


async def test_doctor_tries_each_source_of_documents(tmp_path):
    Installation(tmp_path, FAQ, documents={"sources": ["manual", "empty", "mistyped"]})
    for folder in ("manual", "empty"):
        (tmp_path / folder).mkdir()
    (tmp_path / "manual/start.md").write_text("# Start\nPlug it in.")
    found = await findings(tmp_path)
    assert "ok documents manual" in found and "problem documents empty has no page" in found
    assert "mistyped does not exist" in found

    settings = load_settings(tmp_path / "config.toml")
    with closing(Database(settings.data_dir, "")) as db, db.write() as connection:
        documents.add_source(connection, key := sources_of(settings)[0].key)
        documents.set_state(connection, key, skipped={"scan.pdf": "scan.pdf has no text."})
    assert "manual was not read whole the last time. scan.pdf has no text." in await findings(tmp_path)


async def test_doctor_tries_the_assistant_and_sends_it_nothing_of_the_faq(tmp_path):
    with closing(Assistant({})) as assistant:
        home = Installation(tmp_path, FAQ, assistant=assistant.settings)
        assert "ok assistant" in await findings(tmp_path) and "efund" not in str(assistant.requests)
        home.configure(assistant=assistant.settings | {"api_key": "mistyped-key"})
        found = await findings(tmp_path)
    assert "problem assistant" in found and "Check api_key" in found and "mistyped-key" not in found
