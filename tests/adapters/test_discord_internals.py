"""What Myna relies on in discord.py beyond its public calls. A failure here means that the library has changed."""

import ast
import inspect
from pathlib import Path

import discord
import pytest
from discord.gateway import DiscordWebSocket
from discord.http import HTTPClient

from adapters.base import Chat, Reply
from adapters.discord import internals
from tests.adapters.conftest import ANN
from tests.fakes.discordapi import BUCKET


@pytest.fixture
def platform():
    return "discord"


def test_no_other_module_reaches_into_a_library():
    for path in Path(internals.__file__).parents[1].rglob("*.py"):
        if path.name == "internals.py":
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and node.attr.startswith("_") and not node.attr.startswith("__"):
                assert ast.unparse(node.value) == "self", f"{path}:{node.lineno}"
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith(("discord.", "telegram._")), f"{path}:{node.lineno}"


def test_what_is_overridden_or_called_is_still_there():
    assert "self._try_clear_expired_ratelimits()" in inspect.getsource(HTTPClient.get_ratelimit)
    assert "request(method, url, **kwargs)" in inspect.getsource(HTTPClient.request)
    assert {"MESSAGE_CREATE", "MESSAGE_UPDATE"} <= set(discord.Client(intents=discord.Intents())._connection.parsers)
    inspect.signature(DiscordWebSocket.from_client).bind(
        None, initial=True, gateway=None, shard_id=0, session="", sequence=0, resume=True
    )


def test_the_librarys_own_loop_does_nothing_more_with_a_connection_than_ours():
    calls = ast.walk(ast.parse(inspect.cleandoc("\n" + inspect.getsource(discord.Client.connect))))
    awaited = {ast.unparse(node.value.func) for node in calls if isinstance(node, ast.Await)}
    assert awaited == {"asyncio.wait_for", "self.ws.poll_event", "self.close", "asyncio.sleep"}


async def test_buttons_are_what_the_library_would_send_and_it_keeps_none():
    theirs = discord.ui.View().add_item(discord.ui.Button(label="Yes", custom_id="00!up")).to_components()
    assert theirs[0]["components"][0].pop("disabled") is False
    ours = internals.Buttons([[("Yes", "00!up")]])
    assert (ours.to_components(), ours.is_dispatchable()) == (theirs, False)


async def test_rate_limits_that_have_run_out_are_forgotten(fake, bot, monkeypatch):
    monkeypatch.setitem(BUCKET, "X-RateLimit-Reset-After", "0.001")
    for channel in range(1, 600):
        await bot.adapter.send(Chat(str(channel)), Reply("Hi"))
    assert len(bot.adapter._client.http._buckets) < 400


async def test_a_role_that_is_not_cached_counts(fake, bot):
    fake.mention(ANN, "hello", roles=[123456])
    assert (await bot.hears()).sender.roles == ("123456",)
