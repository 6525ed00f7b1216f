import random
import stat
import time

import pytest

from bot.store import models
from bot.teaching import forgetting
from tests.bot.community import GROUP

SECRET = "zyxsecretword opening times"


def on_disk(bot, text):
    return any(text.encode() in path.read_bytes() for path in bot.settings.data_dir.iterdir())


def versions(bot):
    bot.settle()
    with bot.app.db.read() as connection:
        return [version.id for version in models.versions(connection)]


def train_on_secret(bot):
    bot.member.presses(bot.member.says("/privacy"), "I agree")
    bot.member.says(SECRET)
    bot.admin.says("/label 1 hours")
    bot.admin.says("/retrain")
    assert versions(bot) == [2, 1]


def test_forget_erases_a_member_from_the_files_on_disk_and_nobody_else(bot):
    chance = random.Random(1)
    for number in range(150):
        for person, word in ((bot.member, "zyxsecretword"), (bot.person("4"), "other")):
            person.says(f"{word} {number} " + "x" * chance.randrange(400))
    assert on_disk(bot, "zyxsecretword")
    assert "erased: 150" in bot.member.presses(bot.member.says("/forget"), "Yes")
    assert not on_disk(bot, "zyxsecretword") and not on_disk(bot, "telegram:3")
    assert len(bot.log()) == 150


def test_forget_replaces_and_drops_the_models_that_learned_from_the_member(bot):
    train_on_secret(bot)
    assert "training a new one" in bot.member.presses(bot.member.says("/forget"), "Yes")
    assert versions(bot) == [3, 1]
    assert not on_disk(bot, "zyxsecretword")
    assert bot.app.kb.current.known(SECRET) is None


def test_withdrawing_consent_also_replaces_the_model(bot):
    train_on_secret(bot)
    bot.member.presses(bot.member.says("/privacy"), "I don't agree")
    assert versions(bot) == [3, 1]


def test_only_the_asker_confirms_and_only_an_admin_names_someone_else(bot):
    bot.member.says(SECRET)
    question = bot.member.at(GROUP).says("/forget")
    assert "person who asked" in bot.person("4").at(GROUP).presses(question, "Yes")
    assert "only erase your own" in bot.moderator.says("/forget 3")
    assert "Nothing was erased" in bot.member.presses(question, "Cancel")
    assert "erased: 1" in bot.admin.presses(bot.admin.says("/forget 3"), "Yes")


def test_a_question_that_others_asked_too_stays_in_the_queue(bot):
    bot.person("4").says("Qwzx!")
    bot.member.says("qwzx")
    bot.member.presses(bot.member.says("/forget"), "Yes")
    assert "“Qwzx!”\n#1 · asked 1×" in bot.moderator.says("/review")


@pytest.mark.parametrize(("days", "kept"), [(89, ["qwzx", "vbnk"]), (91, ["vbnk"])])
def test_unlabelled_messages_expire_after_90_days(bot, monkeypatch, days, kept):
    bot.member.says("qwzx")
    bot.member.says("vbnk")
    bot.admin.says("/label 2 hours")
    later = time.time() + days * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    forgetting.expire(bot.app.db, bot.app.settings)
    assert [message.text for message in bot.log()] == kept


def test_data_files_are_for_their_owner_only(bot):
    bot.member.says("qwzx")
    paths = [bot.settings.data_dir, *bot.settings.data_dir.iterdir()]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}
