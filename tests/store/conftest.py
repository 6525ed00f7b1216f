import time

import pytest

from bot.store import messages
from bot.store.database import Database
from tests.postgres import url_for


@pytest.fixture(params=["sqlite", "postgresql"])
def connect(request, tmp_path):
    """Opens one database, as often as there are processes in the test."""
    url, opened = url_for(request.param), []

    def open_one():
        opened.append(Database(tmp_path, url))
        return opened[-1]

    yield open_one
    for db in opened:
        db.close()


@pytest.fixture
def db(connect):
    return connect()


def said(text, event, person="telegram:3", **changes):
    row = {"time": time.time(), "platform": "telegram", "chat": "3", "event": str(event), "person": person}
    row |= {"by_team": False, "mode": "asked", "text": text, "question": messages.question_of(text), "intent": "hours"}
    row |= {"confidence": 0.5, "decision": "unknown", "reply": None, "model_version": 1}
    return messages.NewMessage(**row | changes)
