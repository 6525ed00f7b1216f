"""The real `myna run` reads people as they write, and sends an answer's files, on both platforms."""

import asyncio

import pytest

from tests.bot.community import FAQ
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.installed import Installation

ADMIN, MEMBER, STRANGER = 1, 3, 4
MAP = b"\x89PNG a map"


@pytest.mark.slow
async def test_parts_logs_pictures_and_places_on_both_platforms(tmp_path):
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        tables = {fake.platform: fake.settings(admins=[ADMIN]) for fake in (telegram, discord)}
        disk = {"tag": "disk", "patterns": ["ERROR no space left on device"], "responses": ["![](media/map.png)"]}
        home = Installation(
            tmp_path / "home", {"intents": [*FAQ["intents"], disk]}, model={"encoder": "none"}, **tables
        )
        (tmp_path / "home" / "media").mkdir()
        (tmp_path / "home" / "media" / "map.png").write_bytes(MAP)
        async with home.running():
            for platform in (telegram, discord):
                await platform.connected()
                for part in ("so um", "how do I", "get a refund"):
                    platform.dm(MEMBER, part)
                    await asyncio.sleep(0.5)
                assert (await platform.next_reply()).text == "Refunds take three days."
                platform.dm(MEMBER, "that didn't work")
                assert "didn't help" in (await platform.next_reply()).text

                platform.dm(MEMBER, "", files={"shot.png": b"pixels"})
                assert "in words" in (await platform.next_reply()).text
                platform.dm(MEMBER, "it crashes", files={"log.txt": b"ok\n" * 999 + b"ERROR no space left on device"})
                assert list((await platform.next_reply()).files.values()) == [MAP]
                platform.forward(MEMBER, "track my parcel")
                assert (await platform.next_reply()).text == "See the tracking page."

                question = f"Is there a {platform.platform} logo?"
                platform.dm(ADMIN, f"/teach {question} |", files={"logo.png": MAP + platform.platform.encode()})
                assert "Added" in (await platform.next_reply()).text
                platform.dm(MEMBER, question)
                assert list((await platform.next_reply()).files.values()) == [MAP + platform.platform.encode()]

                platform.command(ADMIN, "only_in", "hours here", chat=platform.group)
                assert "only in" in (await platform.next_reply()).text
                platform.command(MEMBER, "ask", "when are you open", chat=platform.group)
                assert (await platform.next_reply()).text == "From 9 to 5."
                platform.dm(STRANGER, "when are you open")
                assert "don't know" in (await platform.next_reply()).text
        assert not telegram.refused and not discord.refused and "Traceback" not in home.stderr

    home.myna("backup", str(tmp_path / "backup.db"))
    Installation(tmp_path / "other").myna("restore", str(tmp_path / "backup.db"))
    assert {file.read_bytes() for file in (tmp_path / "other" / "media").iterdir()} == {
        MAP,
        MAP + b"telegram",
        MAP + b"discord",
    }
