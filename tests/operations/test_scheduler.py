from datetime import datetime

from bot.serving.scheduler import Scheduler
from bot.store import messages, records
from bot.teaching import forgetting
from tests.bot.community import GROUP
from tests.bot.test_forgetting import on_disk
from tests.postgres import url_for


def test_the_digest_and_a_notice_go_out_once_however_many_processes_there_are(community):
    url = url_for("postgresql")
    one, other = community(database_url=url), community(database_url=url)
    one.admin.at(GROUP).says("/mod here")
    one.admin.says("/mod digest on")
    one.member.says("opening hours")
    with one.app.db.write() as connection:
        records.post_notice(connection, "notice.refused", count=1)
    for bot in (other, one):
        bot.app.kb.refresh()
        Scheduler(bot.app).send_digest(datetime.now().replace(hour=10))
        Scheduler(bot.app).tell_notices()
    assert [to for to, _ in other.outbox.sent] == [GROUP.id, "1", "1"], "the admin is on both platforms"
    assert not one.outbox.sent


def test_an_erasure_that_a_backup_held_up_is_finished_later(community):
    bot = community()
    bot.member.says("zyxsecretword")
    with bot.app.db.read() as backup:
        backup.exec_driver_sql("BEGIN")
        assert messages.count_from(backup, "telegram:3") == 1
        forgetting.forget(bot.app.kb, bot.app.settings, "telegram:3")
    assert on_disk(bot, "zyxsecretword")
    forgetting.scrub(bot.app.db)
    assert not on_disk(bot, "zyxsecretword")
