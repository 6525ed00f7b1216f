"""The real `myna dashboard`, and the dashboard beside the real `myna run`."""

import asyncio
import copy
import re
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import pytest

from bot.dashboard.server import serving
from bot.errors import UserError
from tests.bot.community import FAQ
from tests.fakes.telegram import FakeTelegram
from tests.installed import MYNA, Installation


@asynccontextmanager
async def started(home, *arguments):
    """Yields a client that signed in with the printed link. At the end, SIGTERM must stop the process cleanly."""
    process = await asyncio.create_subprocess_exec(MYNA, *arguments, cwd=home.folder, stdout=subprocess.PIPE)
    try:
        link = httpx.URL((await process.stdout.readline()).decode().split()[-1])
        async with httpx.AsyncClient(base_url=link.join("/"), trust_env=False, timeout=60) as client:
            assert (await client.post(link)).status_code == 303
            yield client
            process.terminate()
            assert await asyncio.wait_for(process.wait(), 10) == 0
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


@pytest.mark.slow
async def test_a_link_from_the_bot_opens_a_dashboard_in_another_process(bot, tmp_path):
    async with FakeTelegram() as telegram:
        dashboard = {"enabled": True, "port": 0, "public_url": "http://localhost"}
        home = Installation(
            tmp_path, model={"encoder": "none"}, dashboard=dashboard, telegram=telegram.settings(moderators=[2])
        )
        async with started(home, "dashboard", "--port", "0") as alone:
            assert (await alone.get("/healthz")).status_code == 200
            async with started(home, "run") as beside:
                await telegram.connected()
                telegram.command(2, "dashboard")
                path = re.search(r"http://localhost(/\S+)", (await telegram.next_reply()).text)[1]
                assert (await beside.get("/inbox")).status_code == 200
            alone.cookies.clear()
            await alone.post(path)
            assert "Only admins" in (await alone.get("/models")).text

            faq = copy.deepcopy(FAQ)
            faq["intents"][2]["responses"] = ["Edited in the file."]
            bot.write_faq(faq)
            async with asyncio.timeout(30):
                while "Edited in the file." not in (await alone.get("/intents")).text:
                    await asyncio.sleep(0.1)


def test_a_port_that_is_taken_is_named(bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"port {port}.*--link"), serving(bot.app, port):
            pass


def test_the_web_framework_is_not_loaded_while_the_dashboard_is_off():
    code = "import sys, bot.cli, bot.serving.runner; sys.exit('fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
