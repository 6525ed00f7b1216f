"""An owner's first hour, with the real `myna run` in headless Chromium. MYNA_TEST_SHOTS names a folder for pictures."""

import asyncio
import os
import re
import socket
import ssl
import subprocess
from contextlib import asynccontextmanager

import aiohttp
import pytest
import trustme
from aiohttp import web
from playwright.async_api import async_playwright, expect

from bot.settings import load_settings
from tests.dashboard.test_browser import CHROMIUM
from tests.fakes.assistant import Assistant
from tests.installed import MYNA, Installation
from tests.slow.shop import free_port, until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]
expect.set_options(timeout=90_000)

OWNER, MODERATOR, MEMBER = 11, 12, 13
PHONE = {"width": 360, "height": 740}
DOUBLE_CLICK = "const button = document.querySelector('button'); setTimeout(() => button.click(), 400); button.click()"
FAQ_PAGE = """<html><h1>Help</h1>
<h2>When is the sauna open?</h2><p>Every day from noon.</p>
<h2>Can I bring my dog?</h2><p>Dogs wait outside.</p>
<h2>How do I cancel my membership?</h2><p>Write to the desk.</p></html>"""


@pytest.fixture
async def browser():
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def assistant():
    class Wordings(dict):
        def get(self, label, _):
            return [f"{opening} {re.sub('[_-]', ' ', label)}" for opening in ("tell me", "I wonder", "who knows")]

    yield (fake := Assistant(Wordings()))
    fake.close()


@asynccontextmanager
async def web_server(handler, tls=None):
    runner = web.ServerRunner(web.Server(handler), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


@asynccontextmanager
async def https_proxy(port):
    """A reverse proxy on a slow line: the answer to a sign-in takes a second."""
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)

    async def forward(request):
        target, body = f"http://127.0.0.1:{port}{request.raw_path}", await request.read()
        async with client.request(
            request.method, target, headers=request.headers, data=body, allow_redirects=False
        ) as got:
            await asyncio.sleep(request.method == "POST" and request.path.startswith("/signin"))
            return web.Response(status=got.status, headers=got.headers, body=await got.read())

    async with (
        aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as client,
        web_server(forward, tls) as address,
    ):
        yield address


@asynccontextmanager
async def running(home):
    """With its standard input open, as at a terminal. Yields the process and the link that it printed."""
    with (home.folder / "stderr.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            MYNA, "run", cwd=home.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
        )
    try:
        yield process, (await process.stdout.readline()).decode().split()[-1]
        process.terminate()
        assert await asyncio.wait_for(process.wait(), 10) == 0 and "Traceback" not in home.stderr
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
        print(home.stderr)  # Shown when the test fails.


async def look(page, name):
    """Nothing may be wider than the screen."""
    if folder := os.environ.get("MYNA_TEST_SHOTS"):
        await page.screenshot(path=f"{folder}/{name}.png", full_page=True)
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).filter(visible=True).first.click()


async def connect(page, platform, token):
    field = page.get_by_label(f"{platform} token")
    await field.fill(token)
    await field.press("Enter")


async def test_from_no_token_to_answers_on_both_platforms_without_a_restart(
    tmp_path, browser, telegram, discord, assistant
):
    async def faq_page(_):
        return web.Response(text=FAQ_PAGE, content_type="text/html")

    taken = socket.create_server(("127.0.0.1", 0))
    tables = {fake.platform: fake.settings(token="") for fake in (telegram, discord)}
    home = Installation(tmp_path, model={"encoder": "none"}, dashboard={"port": taken.getsockname()[1]}, **tables)
    home.myna("init")
    config = tmp_path / "config.toml"
    config.write_text(f"# The sauna's bot.\n{config.read_text()}")
    with taken:
        async with running(home) as (process, link), web_server(faq_page) as site:
            process.stdin.write(b"/id\n")
            assert b"operator" in await process.stdout.readline()
            again = (await asyncio.to_thread(home.myna, "dashboard", "--link")).stdout.split()[-1]
            assert again.rpartition("/")[0] == link.rpartition("/")[0]

            page = await browser.new_page(locale="en")
            await page.goto(link)
            await press(page, "Sign in")
            await expect(page.get_by_text("No platform is connected yet")).to_be_visible()
            await look(page, "overview")
            await page.get_by_role("link", name="Connect Telegram or Discord").click()
            await connect(page, "Telegram", "1:wrong")
            await expect(page.get_by_role("alert")).to_contain_text("knows no bot")
            await look(page, "refused")
            await connect(page, "Telegram", f" {telegram.token} ")
            await expect(page.locator("#telegram")).to_contain_text("Answering as myna_bot")

            await press(page, "Make me admin on Telegram")
            start = await page.get_by_role("link", name="Become admin in Telegram").get_attribute("href")
            await look(page, "code")
            telegram.command(OWNER, "start", code := start.removeprefix("https://t.me/myna_bot?start="))
            assert "now this bot's admin" in (await telegram.next_reply()).text
            telegram.command(MEMBER, "start", code)
            assert "has been used" in (await telegram.next_reply()).text
            await expect(page.get_by_text(f"Admins now: {OWNER}")).to_be_visible()

            await connect(page, "Discord", discord.token)
            await expect(page.locator("#discord")).to_contain_text("Answering as myna_bot")
            assert "oauth2/authorize" in await page.get_by_role("link", name="Invite the bot").get_attribute("href")
            await press(page, "Make me admin on Discord")
            discord.dm(OWNER, await page.locator(".copy").inner_text())
            assert "now this bot's admin" in (await discord.next_reply()).text
            await expect(page.get_by_text("Add another admin on Discord")).to_be_visible()

            await page.get_by_label("The address of an FAQ page").fill(f"{site}/faq")
            await press(page, "Fetch the page")
            await expect(page.locator("main .notice").first).to_contain_text("3")
            await look(page, "imported")
            await page.get_by_role("link", name="Set-up").click()
            await page.get_by_label("The assistant's address").fill(assistant.settings["url"])
            await page.get_by_label("Model", exact=True).fill(assistant.settings["model"])
            await page.get_by_label("Key, if it needs one").fill(assistant.settings["api_key"])
            await press(page, "Save the assistant")
            await until(lambda: assistant.asked)
            await page.locator("#question input").fill("Can I bring my dog?")
            await page.keyboard.press("Enter")
            await expect(page.get_by_text("Dogs wait outside.").first).to_be_visible()
            for fake in (telegram, discord):
                fake.dm(MEMBER, "When is the sauna open?")
                assert "Every day from noon." in (await fake.next_reply()).text
            await page.get_by_role("link", name="Overview").click()
            await expect(page.get_by_role("heading", name="Questions by day")).to_be_visible()
            await expect(page.get_by_text("What is left to do")).to_have_count(0)

            await page.get_by_role("link", name="Set-up").click()
            telegram.token = "4242:made-anew"
            await page.locator("#telegram summary").last.click()
            await connect(page, "Telegram", telegram.token)
            telegram.dm(MEMBER, "Can I bring my dog?")
            assert "Dogs wait outside." in (await telegram.next_reply(timeout=60)).text

            await page.set_viewport_size(PHONE)
            await page.get_by_role("link", name="한국어").click()
            await expect(page.get_by_role("heading", name="설정", exact=True)).to_be_visible()
            await look(page, "phone")
            shown = await page.content() + home.stderr
            assert not any(
                each in shown for each in (telegram.token, discord.token, code, assistant.settings["api_key"])
            )

    saved = load_settings(config)
    assert saved.telegram.admins == saved.discord.admins == (str(OWNER),) and "# The sauna's" in config.read_text()
    assert not telegram.refused and not discord.refused
    async with home.running():
        telegram.command(OWNER, "stats")
        await telegram.next_reply(timeout=120)
        assert "No dashboard" in (await asyncio.to_thread(home.myna, "dashboard", "--link")).stderr


async def test_a_moderators_day_behind_an_https_proxy(shop, browser, discord):
    port = free_port()
    async with https_proxy(port) as site:
        home = Installation(shop().folder)
        tables = {"model": {"encoder": "none"}, "dashboard": {"enabled": True, "port": port, "public_url": site}}
        home.configure(discord=discord.settings(admins=[OWNER, MODERATOR], moderator_roles=[77]), **tables)
        async with running(home):
            await discord.connected()
            discord.command(MODERATOR, "dashboard")
            link = re.search(r"https://\S+", (await discord.next_reply()).text)[0]
            page = await browser.new_page(locale="zh", viewport=PHONE, ignore_https_errors=True)
            await page.goto(link)
            await page.evaluate(DOUBLE_CLICK)
            await expect(page.locator(".figures")).to_be_visible()
            assert [cookie["secure"] for cookie in await page.context.cookies()] == [True]
            await look(page, "overview-zh")
            assert (await page.goto(f"{site}/setup")).status == 403

            await page.goto(f"{site}/models")
            await page.locator(".heading button").click()
            await expect(page.locator("#training [role=status]")).to_contain_text("正在用")
            await look(page, "training-zh")
            await expect(page.locator(".notice.good")).to_be_visible()
            await look(page, "models-zh")
            assert "discord:" not in await page.locator("main").inner_text()

            home.configure(discord=discord.settings(admins=[OWNER], moderator_roles=[77]), **tables)
            assert (await page.reload()).status in (401, 403)

            discord.command(MEMBER, "dashboard", chat=discord.group, roles=[77])
            await page.goto(re.search(r"https://\S+", (await discord.next_reply()).text)[0])
            discord.down = True
            await page.get_by_role("button").click()
            await expect(page.locator(".figures")).to_be_visible()


async def test_the_evaluation_report_fits_a_phone(shop, browser):
    home = Installation(shop().folder)
    (home.folder / "test.csv").write_text("text,intent\nwhere is my money,a_tag_that_the_faq_has_never_heard_of\n")
    await asyncio.to_thread(home.myna, "eval", "test.csv", "--report", "report.html")
    page = await browser.new_page(viewport=PHONE)
    await page.goto((home.folder / "report.html").as_uri())
    await look(page, "report")
    await expect(page.get_by_text("not in the FAQ")).to_be_in_viewport()
    await expect(page.get_by_role("heading", name="The weakest intents")).to_be_in_viewport()
    assert await page.evaluate("[...document.querySelectorAll('table')].every((t) => t.offsetWidth <= innerWidth)")
