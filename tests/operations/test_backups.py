import json
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.serving.cluster import sole_server
from bot.store import messages, tables
from bot.store.database import Database
from bot.store.peers import Peers
from tests.bot.community import FAQ, Community
from tests.installed import Installation
from tests.postgres import on_both_databases, url_for
from tests.store.conftest import said

QUESTION = "영업시간 \\N when\tis the shop open 🐦"


def configure(folder, url):
    Installation(folder, database_url=url, model={"encoder": "none"})


def used_bot(community, url=""):
    bot = community(database_url=url)
    configure(bot.file.parent, url)
    bot.member.presses(bot.member.says("/privacy"), "I agree")
    bot.member.says(QUESTION)
    bot.admin.says("/label 1 hours")
    leaving = bot.person("4")
    leaving.says("hello")
    leaving.presses(leaving.says("/forget"), "Yes")
    return bot


def contents(folder, url=""):
    with closing(Database(folder / "data", url)) as db, db.read() as connection:
        lasting = (table for table in tables.metadata.sorted_tables if table.name not in ("state", "memory"))
        return {table.name: connection.execute(select(table).order_by(*table.primary_key)).all() for table in lasting}


@on_both_databases
@pytest.mark.parametrize("new_kind", ["sqlite", "postgresql"])
def test_a_backup_restored_in_an_empty_folder_is_the_same_bot(community, myna, tmp_path, kind, new_kind):
    url, new_url, new = url_for(kind), url_for(new_kind), tmp_path / "new"
    used_bot(community, url)
    myna(tmp_path, "backup", "my backup?.db")
    assert stat.S_IMODE((tmp_path / "my backup?.db").stat().st_mode) == 0o600
    if new_url:
        configure(new, new_url)
    myna(new, "restore", tmp_path / "my backup?.db")
    assert json.loads((new / "intents.json").read_text()) == FAQ
    assert contents(new, new_url) == contents(tmp_path, url)
    assert [path.name for path in tmp_path.glob("*backup*")] == ["my backup?.db"] and not list(new.rglob(".myna-*"))
    with closing(Community(new, database_url=new_url)) as restored:
        assert restored.member.says(QUESTION).text == "From 9 to 5."
        assert restored.app.kb.current.model.version == 1
        assert [message.id for message in restored.log()] == [1, 3], "the erased message's id stays unused"


@on_both_databases
def test_a_backup_of_a_busy_bot_holds_whole_transactions(community, myna, tmp_path, kind):
    bot = used_bot(community, url_for(kind))

    def write_pairs():
        for number in range(300):
            with bot.app.db.write() as connection:
                [(message_id, _)] = messages.add(connection, [said("busy", f"busy{number}")])
                label = {"tag": "hours", "author": "", "time": 0, "set_aside": False, "confirmed": False}
                connection.execute(tables.labels.insert().values(message_id=message_id, **label))

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write_pairs)
        myna(tmp_path, "backup", "backup.db")
        writing.result()
    myna(tmp_path / "new", "restore", tmp_path / "backup.db")
    restored = contents(tmp_path / "new")
    assert len(restored["messages"]) == len(restored["labels"])


def test_a_backup_replaces_only_a_backup_and_only_with_a_real_one(community, myna, tmp_path):
    used_bot(community)
    for _ in range(2):
        myna(tmp_path, "backup", "backup.db")
    for name in ("intents.json", "data/myna.db", "data"):
        assert "is no backup" in myna(tmp_path, "backup", name, code=1)
    assert "no database" in myna(tmp_path / "elsewhere", "backup", tmp_path / "backup.db", code=1)


@on_both_databases
def test_restoring_over_a_bot_must_be_asked_for_and_keeps_what_was_there(community, myna, tmp_path, kind):
    bot = used_bot(community, url := url_for(kind))
    myna(tmp_path, "backup", "backup.db")
    bot.member.says("a later question")
    bot.file.write_text("a later draft")
    assert "--replace" in myna(tmp_path, "restore", "backup.db", code=1)
    assert len(bot.log()) == 2 and bot.file.read_text() == "a later draft"

    myna(tmp_path, "restore", "backup.db", "--replace")
    assert len(contents(tmp_path, url)["messages"]) == 1 and json.loads(bot.file.read_text()) == FAQ
    assert (tmp_path / "intents.json.bak").read_text() == "a later draft"
    myna(tmp_path / "new", "restore", *tmp_path.glob("data/replaced-*.db"))
    assert len(contents(tmp_path / "new")["messages"]) == 2


@on_both_databases
def test_nothing_is_restored_under_a_running_bot(community, myna, tmp_path, kind):
    db = used_bot(community, url_for(kind)).app.db
    myna(tmp_path, "backup", "backup.db")
    running = Peers(db.engine, list)
    with sole_server(db, ["discord"]):
        assert not db.shared or running.count() == 1
        assert "is running" in myna(tmp_path, "restore", "backup.db", "--replace", code=1)
    running.leave()


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 999, lambda data: data[:8192] + b"\1" * (len(data) - 8192)])
def test_a_damaged_database_is_set_aside_by_a_restore(community, myna, tmp_path, damage):
    used_bot(community).close()
    myna(tmp_path, "backup", "backup.db")
    file = tmp_path / "data/myna.db"
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert "myna restore" in myna(tmp_path, "log", code=1)
    myna(tmp_path, "backup", "backup.db", code=1)
    assert "--replace" in myna(tmp_path, "restore", "backup.db", code=1)
    myna(tmp_path, "restore", "backup.db", "--replace")
    assert "the shop open" in myna(tmp_path, "log")
    assert [path.read_bytes() for path in tmp_path.glob("data/damaged-*.db")] == [damaged]


def test_a_file_that_is_no_whole_backup_changes_nothing(community, myna, tmp_path):
    used_bot(community)
    myna(tmp_path, "backup", "backup.db")
    whole, before = (tmp_path / "backup.db").read_bytes(), contents(tmp_path)
    half = len(whole) // 8192 * 4096
    for data in (b"", b"{}", whole[:half], whole[:4096] + bytes(len(whole) - 4096)):
        (tmp_path / "bad.db").write_bytes(data)
        assert "bad.db is" in myna(tmp_path, "restore", "bad.db", "--replace", code=1)
    assert "no file" in myna(tmp_path, "restore", "missing.db", code=1)
    assert contents(tmp_path) == before


def test_one_command_moves_a_bot_to_postgresql(community, myna, tmp_path):
    url = url_for("postgresql")
    used_bot(community).close()
    before = contents(tmp_path)
    assert "First set database_url" in myna(tmp_path, "move", code=1)
    configure(tmp_path, url)
    assert "myna move" in myna(tmp_path, "doctor")
    myna(tmp_path, "move")
    assert contents(tmp_path, url) == before
    assert not (tmp_path / "data/myna.db").exists() and list(tmp_path.glob("data/before-move-*.db"))
    assert community(database_url=url).member.says(QUESTION).text == "From 9 to 5."
