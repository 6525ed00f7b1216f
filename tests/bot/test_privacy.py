"""After each flow that handles a member's words, no table and no file in the data folder has them any more."""

import io
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import MetaData, select

from bot.operating import backups
from bot.people import OPERATOR
from bot.serving import flood
from bot.serving.queues import StoredQueue
from bot.store import backup_files, models
from bot.store.database import Database
from bot.teaching import forgetting
from bot.teaching.transfer import exportable, import_faq
from tests.bot.community import GROUP
from tests.bot.test_dispatcher import Platform, dispatching

MARK, NAME = "zyxmarked", "Qwyxname"
WORDS = f"{MARK} 영업시간 when can I visit"


def traces(bot):
    """Every table, whatever tables there are, and every file that has the member's words or name."""
    bot.settle()

    def holds(data):
        return any(
            mark.encode(encoding) in data.lower()
            for mark in (MARK, NAME.lower())
            for encoding in ("utf-8", "utf-16-le")
        )

    found = []
    with bot.app.db.read() as connection:
        (schema := MetaData()).reflect(connection)
        found += [
            name
            for name, table in schema.tables.items()
            if holds(repr(connection.execute(select(table)).all()).encode())
        ]
        for version in models.versions(connection):
            with zipfile.ZipFile(io.BytesIO(models.archive(connection, version.id))) as archive:
                found += [f"model {version.id}" for part in archive.namelist() if holds(archive.read(part))]
    # In another process, since closing a file here would drop SQLite's locks on it.
    files = [path for path in (bot.file, *bot.settings.data_dir.rglob("*")) if path.is_file()]
    return found + [path.name for path in files if holds(subprocess.check_output(["cat", path]))]


def forget(bot, member):
    told = member.presses(member.says("/forget"), "Yes")
    if "Done" in told:
        assert not traces(bot)
    bot.settle()
    forgetting.scrub(bot.app.db)
    return told


def queueing(bot, member):
    asked = [member.at(GROUP).event("message", f"{WORDS} {number}") for number in range(45)]
    StoredQueue(bot.app.db).add([*asked, bot.person("4").at(GROUP).event("message", "me too", quoted=asked[0])])


def handing_over(bot, member):
    bot.admin.at(replace(GROUP, id="-200", community="-200")).says("/mod here")
    member.says(WORDS)
    member.says("/human")
    member.says(f"{WORDS}, please")


def labelling(bot, member):
    member.says(WORDS)
    bot.moderator.says("/label 1 hours")
    bot.moderator.says("/label 1 refund")
    bot.person("4").says("when can I visit")
    bot.moderator.at(GROUP).says("/label", quoted=member.at(GROUP).event("message", f"{WORDS}?!x"))


def teaching(bot, member):
    asked = member.at(GROUP).event("message", WORDS)
    member.does(asked)
    answer = bot.moderator.at(GROUP).event("message", "Any time after nine.", quoted=asked)
    bot.moderator.does(replace(answer, addressed=False))
    bot.moderator.at(GROUP).says("/teach", quoted=answer)
    bot.moderator.at(GROUP).says("/label", quoted=answer)
    bot.moderator.says("/review")


def listening(bot, member):
    bot.admin.at(GROUP).says("/listen on")
    topic = member.at(replace(GROUP, topic="7"))
    topic.does(topic.event("opened", MARK))
    topic.chats(WORDS)
    member.at(GROUP).chats(f"when are you open {MARK}")


def training_and_export(bot, member):
    member.presses(member.says("/privacy"), "I agree")
    member.says(WORDS)
    bot.admin.says("/label 1 hours")
    bot.admin.says("/retrain")
    bot.settle()
    import_faq(bot.app.kb, bot.settings, OPERATOR, exportable(bot.app.kb), replace=True, dry_run=False)
    backups.back_up(bot.app.db, bot.settings.data_dir / "kept" / "backup.db")


def restoring(bot, member):
    member.says(WORDS)
    backups.back_up(bot.app.db, file := bot.file.with_name("backup.db"))
    bot.close()
    backups.restore(bot.settings, file, len, replace=True)
    bot.start()


def killed_restore(bot, member):
    member.says(WORDS)
    backups.back_up(bot.app.db, file := bot.file.with_name("backup.db"))
    script = (
        "import os, sys; from pathlib import Path;"
        "from bot.operating import backups; from bot.settings import Settings;"
        "backups._usable = lambda *_, **__: os._exit(9);"
        "backups.restore(Settings(data_dir=sys.argv[1]), Path(sys.argv[2]), len, replace=True)"
    )
    assert subprocess.run([sys.executable, "-c", script, bot.settings.data_dir, file]).returncode == 9
    assert list(bot.settings.data_dir.glob(".myna-*/myna.db"))


FLOWS = [queueing, handing_over, labelling, teaching, listening, training_and_export, restoring, killed_restore]


@pytest.fixture
def member(bot):
    return bot.person("3", name=NAME)


@pytest.mark.parametrize("flow", FLOWS)
def test_forget_leaves_no_trace(bot, member, flow):
    flow(bot, member)
    assert traces(bot)
    told = forget(bot, member)
    assert not traces(bot)
    assert ("Done" in told) == (flow is not training_and_export) and "cannot reach backups" in told
    assert all(map(backup_files.is_backup, backup_files.copies_in(bot.settings.data_dir, bot.app.db)))


@pytest.mark.parametrize("flow", [queueing, handing_over, listening, killed_restore])
def test_expiry_leaves_no_trace_while_the_bot_runs(bot, member, flow, monkeypatch):
    flow(bot, member)
    later = time.time() + 91 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    forgetting.expire(bot.app.db, bot.settings)
    assert not traces(bot)


def test_each_of_several_erasures_in_a_row_is_done(bot):
    for user in "456":
        (member := bot.person(user)).says(WORDS)
        assert "Done" in forget(bot, member)


def test_a_copy_that_cannot_be_changed_is_named(bot, member):
    (bot.settings.data_dir / "damaged-1.db").write_text(WORDS * 100)
    told = forget(bot, member)
    assert "damaged-1.db" in told and "Done" not in told


def test_a_copy_that_is_being_made_is_left_alone_and_named(bot, member):
    with backup_files.scratch(bot.settings.data_dir) as folder, closing(Database(folder)):
        assert "Done" not in forget(bot, member) and (folder / "myna.db").exists()


@pytest.mark.parametrize(
    ("hours", "busy", "cleared"), [(0.1, False, False), (1, False, True), (9, True, False), (24, True, True)]
)
def test_a_large_file_is_rewritten_when_all_is_quiet_or_within_a_day(bot, member, monkeypatch, hours, busy, cleared):
    monkeypatch.setattr(forgetting, "SMALL_FILE", 0)
    queueing(bot, member)
    told = forget(bot, member)
    assert "within a day" in told and "Done" not in told
    later = time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    if busy:
        StoredQueue(bot.app.db).add([bot.person("4").event("message", "hello")])
    assert forgetting.scrub(bot.app.db) == cleared


async def test_forget_overtakes_a_members_waiting_questions_and_ends_them(bot, monkeypatch):
    monkeypatch.setattr(flood.FloodGuard, "delay", lambda _, event, now: float("open" in event.text))
    telegram = Platform("telegram")
    member = bot.person("3", name=NAME).at(GROUP)
    async with dispatching(bot.app, telegram) as queue:
        await queue.receive([member.event("message", "when are you open") for _ in range(45)])
        await telegram.answered.get()
        await queue.receive(
            [
                member.event("press", name="forget:telegram:3"),
                after := bot.member.at(GROUP).event("message", "refund my order"),
            ]
        )
        await queue.drain()
    answered = [telegram.answered.get_nowait() for _ in range(telegram.answered.qsize())]
    assert len(answered) < 15 and after in answered
    assert [message.text for message in bot.log()] == ["refund my order"] and not traces(bot)


def test_a_message_that_is_erased_while_it_is_read_is_not_logged(bot, member):
    StoredQueue(bot.app.db).add([asked := member.event("message", WORDS)])
    forgetting.forget(bot.app.kb, bot.settings, "telegram:3")
    assert bot.app.answerer.answer([asked]) == [[]] and not traces(bot)
