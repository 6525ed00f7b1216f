from contextlib import closing

import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from bot.store import peers, state
from bot.store.database import Database
from bot.store.peers import CHANGES, CONVERSATIONS, Peers, Wish
from tests.postgres import url_for


@pytest.fixture
def db(tmp_path):
    with closing(Database(tmp_path, url_for("postgresql"))) as db:
        yield db


@pytest.fixture
def losses():
    return []


@pytest.fixture
def pair(db, losses):
    both = [Peers(db.engine, lambda: losses.append(True)) for _ in range(2)]
    yield both
    for process in both:
        process.leave()


def has(process, conversation, to="take"):
    return process.grant([Wish(conversation, to)])[0]


def test_a_conversation_is_with_one_process_until_it_frees_it(pair):
    one, other = pair
    assert has(one, "ann") and has(one, "ann") and not has(other, "ann") and has(other, "bob")
    assert not has(one, "ann", "free") and has(other, "ann")
    assert one.count() == 2


def test_conversations_that_share_a_lock_keep_it_until_both_are_done(pair, monkeypatch):
    monkeypatch.setattr(peers, "_LOCKS", 1)
    one, other = pair
    assert has(one, "ann") and has(one, "bob") and not has(one, "ann", "free")
    assert not has(other, "bob")
    assert not has(one, "bob", "free") and has(other, "bob")


def test_a_process_whose_session_ends_learns_that_it_lost_its_conversations(db, pair, losses):
    one, other = pair
    assert has(one, "ann")
    with db.read() as connection:
        ours = "locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        connection.execute(text(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE {ours} LIMIT 1"))
    assert has(other, "ann") and other.count() == 1
    with pytest.raises(OperationalError):
        one.count()
    assert losses and not has(one, "ann")


def test_changes_and_conversations_that_could_not_be_taken_are_heard(db, pair):
    one, other = pair
    with closing(one.listen()) as news:
        next(news)
        assert has(one, "ann") and not has(other, "ann") and not has(other, "ann", "take_or_pass_on")
        with db.write() as connection:
            state.announce_change(connection)
        heard = filter(None, news)
        assert [next(heard), next(heard)] == [(CONVERSATIONS, "ann"), (CHANGES, "")]
