"""The real `myna run` quotes a site on both platforms, and so does a bot restored from its backup."""

import asyncio

import pytest

from tests.bot.community import FAQ
from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.installed import Installation
from tests.nlp.documents.manual import MANUAL, site

ADMIN, MEMBER = 1, 3
LIMIT = "How can I limit the upload speed of Kiln?"


@pytest.mark.slow
async def test_a_site_is_quoted_on_both_platforms_and_outlasts_a_restore(tmp_path):
    pages = {"/": '<a href="snapshots.md">Snapshots</a>', "/snapshots.md": MANUAL["guide/snapshots.md"]}
    async with FakeTelegram() as telegram, FakeDiscord() as discord:
        tables = {fake.platform: fake.settings(admins=[ADMIN]) for fake in (telegram, discord)}
        with site(pages) as ours:
            documents = {"sources": [ours.url]}
            home = Installation(tmp_path / "home", FAQ, model={"encoder": "none"}, documents=documents, **tables)
            async with home.running():
                await telegram.connected()
                await discord.connected()
                for platform in (telegram, discord):
                    for asker in range(MEMBER, 200):  # Until the site is indexed.
                        platform.dm(asker, LIMIT)
                        if "From the documents" in (reply := await platform.next_reply()).text:
                            break
                        await asyncio.sleep(0.5)
                    assert "max_upload" in reply.text and reply.buttons
        assert not telegram.refused and not discord.refused and "Traceback" not in home.stderr

    home.myna("backup", str(tmp_path / "backup.zip"))
    other = Installation(tmp_path / "other", documents=documents)
    other.myna("restore", str(tmp_path / "backup.zip"))
    assert "quote" in (done := other.myna("search", LIMIT)).stdout and "last good copy" in done.stderr
