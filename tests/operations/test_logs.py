import asyncio
import gc
import logging
import threading

import pytest

from bot.logs import configure_logging
from bot.settings import Settings

TOKEN, WORDS = "4242:secret-token", "my card is 1234"


@pytest.fixture
def logged(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)

    def of(failing):
        configure_logging(Settings(telegram={"token": TOKEN}), timestamps=True)
        failing()
        return capsys.readouterr().err

    return of


def fail():
    try:
        int(WORDS)
    except ValueError as error:
        raise KeyError(WORDS) from error


def in_a_handler():
    try:
        fail()
    except KeyError:
        logging.getLogger("bot").exception("It failed.")


def in_a_thread():
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()


def in_a_forgotten_task():
    async def task():
        fail()

    async def forget():
        await asyncio.wait([asyncio.create_task(task())])

    asyncio.run(forget())
    gc.collect()


@pytest.mark.parametrize("failing", [in_a_handler, in_a_thread, in_a_forgotten_task])
def test_a_traceback_shows_where_and_what_kind_but_no_message(logged, failing):
    shown = logged(failing)
    assert "int(WORDS)" in shown and "ValueError" in shown and "KeyError" in shown
    assert WORDS not in shown


def test_a_token_is_hidden_whoever_logs_it(logged):
    assert "bot[hidden]/getMe" in logged(lambda: logging.getLogger("library").warning("GET /bot%s/getMe", TOKEN))


def test_an_outage_is_not_reported_at_every_retry(logged):
    shown = logged(lambda: [logging.getLogger("bot").error(line) for line in ["down"] * 50 + ["full"]])
    assert (shown.count("down"), shown.count("full")) == (1, 1)
