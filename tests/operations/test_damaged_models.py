import pytest
from sqlalchemy import update

from bot.store import tables


@pytest.fixture
def bot(community):
    """With versions 1 to 3."""
    bot = community()
    for _ in range(2):
        retrain(bot)
    return bot


def retrain(bot):
    bot.admin.says("/retrain")
    assert "is live" in bot.told()


def damage(bot, *versions):
    with bot.app.db.write() as connection:
        connection.execute(
            update(tables.archives).where(tables.archives.c.model_id.in_(versions)).values(archive=b"PK")
        )
    bot.restart()


def serving(bot):
    assert bot.member.says("can I get a refund please").text == "Refunds take three days."
    return bot.log()[-1].model_version


def test_the_last_good_model_serves_and_a_retrain_and_a_rollback_pass_the_damaged_one_by(bot, caplog):
    damage(bot, 3)
    assert serving(bot) == 2 and "myna train" in caplog.text
    retrain(bot)
    assert serving(bot) == 4
    assert "2" in bot.admin.says("/rollback") and serving(bot) == 2


def test_there_is_no_rollback_to_nothing_but_damaged_versions(bot):
    damage(bot, 1, 2)
    assert bot.admin.says("/rollback").text == bot.app.team.words("rollback.none").replace("\\", "")
    assert serving(bot) == 3


def test_with_every_version_damaged_a_new_one_is_trained(bot):
    damage(bot, 1, 2, 3)
    assert serving(bot) == 4
