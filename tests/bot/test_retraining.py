import pytest

from bot.errors import UserError
from bot.settings import ModelSettings
from bot.store import models, state
from bot.training import retraining
from bot.training.trainer import Trainer
from bot.training.versions import can_serve_meanwhile
from nlp.labelling.gate import Verdict
from tests.bot.community import FAQ, GROUP


def teach(bot, text, tag):
    bot.admin.says(text)
    bot.admin.says(f"/label {tag}")


def retrain(bot, option=""):
    assert "Training a new model" in bot.admin.says(f"/retrain {option}")
    return bot.told()


@pytest.fixture
def strict_gate(monkeypatch):
    """Blames every label that it may blame. What the real gate blames is tested with it."""
    monkeypatch.setattr(retraining, "judge", lambda old, new, suspects, *_, **__: Verdict(not suspects, suspects))


def test_a_retrain_learns_the_labels_and_goes_live(bot):
    teach(bot, "zyx opening times of the shop", "hours")
    report = retrain(bot)
    assert "Model 2 is live" in report and "1 from labels" in report
    bot.member.says("the zyx times of the shop")
    assert (bot.log()[-1].intent, bot.log()[-1].model_version) == ("hours", 2)


def test_the_real_gate_refuses_a_batch_of_wrong_labels(bot):
    for intent in FAQ["intents"][1:3]:
        for pattern in intent["patterns"]:
            teach(bot, f"{pattern} please", "shipping")
    assert "refused" in retrain(bot)
    assert bot.app.kb.current.model.version == 1


def test_blamed_labels_are_set_aside_and_block_no_later_retrain(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    assert "#1 “qwzx vbnk” as refund" in retrain(bot)
    bot.restart()
    assert bot.app.kb.current.model.version == 1
    assert "don't know" in bot.member.says("qwzx vbnk")
    report = retrain(bot)
    assert "set aside in /review: 1" in report and "Model 2 is live" in report


def test_a_label_that_a_moderator_confirms_is_not_blamed_again(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    retrain(bot)
    card = bot.moderator.says("/review")
    assert "was set aside" in card
    bot.moderator.presses(card, "refund")
    assert "1 from labels" in retrain(bot)


def test_a_set_aside_label_is_settled_through_a_later_asking_of_its_question(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    retrain(bot)
    bot.member.says("Qwzx vbnk?")
    bot.moderator.says("/label 2 hours")
    report = retrain(bot)
    assert "1 from labels" in report and "set aside" not in report


def test_force_overrides_the_gate(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    retrain(bot)
    assert "1 from labels" in retrain(bot, "force")
    assert bot.member.says("qwzx vbnk").text == "Refunds take three days."


def test_a_report_in_a_group_quotes_no_message(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    bot.admin.at(GROUP).says("/retrain")
    assert "#1 as refund" in bot.told() and "qwzx" not in bot.told()


def test_a_new_intent_goes_live_by_itself_although_labels_were_blamed(bot, strict_gate):
    teach(bot, "qwzx vbnk", "refund")
    bot.admin.says("/teach Is there parking? | Behind the shop.")
    bot.settle()
    assert "is_there_parking" in bot.app.kb.current.classifier.tags


def test_a_rollback_sets_the_new_labels_aside_and_outlasts_a_restart(bot):
    assert "no earlier model" in bot.admin.says("/rollback")
    teach(bot, "zyx opening times of the shop", "hours")
    retrain(bot)
    assert "Model 1 is live again" in bot.admin.says("/rollback")
    bot.restart()
    assert bot.app.kb.current.model.version == 1
    assert bot.app.kb.current.known("zyx opening times of the shop") is None


def test_old_versions_are_pruned(bot):
    for _ in range(models.KEPT + 1):
        retrain(bot)
    with bot.app.db.read() as connection:
        assert [version.id for version in models.versions(connection)] == [7, 6, 5, 4, 3]


def test_only_one_retrain_runs_at_a_time(bot):
    with bot.app.db.lock("training", wait=True):
        assert "already being trained" in bot.admin.says("/retrain")


def test_a_failed_training_is_reported_and_leaves_the_model(bot, monkeypatch):
    def fail(*_):
        raise UserError("No memory.")

    monkeypatch.setattr(Trainer, "train_apart", fail)
    assert "model is unchanged. No memory." in retrain(bot)
    assert bot.member.says("opening hours").text == "From 9 to 5."


def test_a_start_waits_for_new_wordings_or_another_kind_of_model_but_not_for_an_upgrade(bot, monkeypatch):
    monkeypatch.setattr(Trainer, "train_if_due", lambda _: None)
    with bot.app.db.write() as connection:
        state.put(connection, "trained_on", "as an earlier release wrote it" + state.get(connection, "trained_on"))
    assert can_serve_meanwhile(bot.app.kb, bot.settings)
    assert not can_serve_meanwhile(bot.app.kb, bot.settings.model_copy(update={"model": ModelSettings()}))
    bot.admin.says("/teach Do you sell vouchers? | At the till.")
    assert not can_serve_meanwhile(bot.app.kb, bot.settings)
