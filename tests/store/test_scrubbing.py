"""What deleted rows leave in SQLite's files."""

import random
import re
from contextlib import closing

import pytest
from sqlalchemy import text

from bot.store import messages
from bot.store.database import Database
from tests.store.conftest import said


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path)) as db:
        yield db


def on_disk(db):
    found = (re.findall(rb"<secret (\d+)>", path.read_bytes()) for path in db.path.parent.glob("myna.db*"))
    return {int(person) for people in found for person in people}


def churn(db, people, events):
    """Rows that grow after they were written move between pages."""
    chance = random.Random(1)
    for event in events:
        batch = [(chance.choice(people), f"{event}.{place}") for place in range(40)]
        rows = [said(f"{'x' * chance.randrange(200)}<secret {who}>", key, f"telegram:{who}") for who, key in batch]
        with db.write() as connection:
            for number, _ in chance.sample(messages.add(connection, rows), 20):
                messages.set_reply(connection, number, "y" * chance.randrange(300))


def erase(db, people):
    with db.write() as connection:
        for person in people:
            messages.erase(connection, f"telegram:{person}")


def test_a_rewrite_clears_what_secure_delete_leaves_and_changes_no_row(db):
    churn(db, range(100), range(60))
    erase(db, range(50))
    with db.read() as connection:
        before = list(messages.rows(connection))
    assert db.scrub() and on_disk(db) > set(range(50, 100))
    assert db.scrub(thoroughly=True) and on_disk(db) == set(range(50, 100))
    with db.read() as connection:
        assert list(messages.rows(connection)) == before
        assert connection.scalar(text("PRAGMA integrity_check")) == "ok"


def test_a_long_reader_puts_the_rewrite_off(db):
    churn(db, [1], range(2))
    with db.read() as reader:
        reader.exec_driver_sql("BEGIN")
        assert messages.count_from(reader, "telegram:1") == 80
        erase(db, [1])
        assert not db.scrub(thoroughly=True)
    assert db.scrub(thoroughly=True) and not on_disk(db)
