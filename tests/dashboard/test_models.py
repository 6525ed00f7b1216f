"""The models page says how each model came to be, in the reader's words."""

import re

from bot.store import records
from bot.training import retraining
from nlp.labelling.gate import Verdict
from nlp.settings import ModelSettings
from nlp.training import train


def test_a_refusal_names_no_chat_command_in_any_language(bot, admin, monkeypatch):
    monkeypatch.setattr(retraining, "judge", lambda *_, **__: Verdict(accepted=False))
    admin.post("/models/retrain")
    bot.settle()
    for language in ("ko", "zh", "en"):
        assert not re.search("/[a-z]", admin.open(f"/language/{language}", back="/models").text)
    assert "retrain and go live anyway" in admin.page


def test_a_model_is_marked_as_forced_only_if_the_gate_was_against_it(bot, admin, monkeypatch):
    for accepted in (True, False):
        monkeypatch.setattr(retraining, "judge", lambda *_, accepted=accepted, **__: Verdict(accepted=accepted))
        admin.post("/models/retrain", force="on")
        bot.settle()
        assert ("Forced" in admin.open("/models")) == ("was forced live" in admin.page) != accepted


def test_no_front_rolls_back_during_a_training(bot, admin):
    admin.post("/models/retrain")
    bot.settle()
    admin.open("/models")
    with bot.app.db.lock("training", wait=True):
        assert "Roll back when it is done" in admin.press("Roll back to model 1")
        assert "Roll back when it is done" in bot.admin.says("/rollback")
    assert bot.app.kb.refresh().model.version == 2


def test_each_step_of_a_real_training_is_translated(bot, admin):
    steps, told = [], []
    train(bot.app.kb.current.index.examples, ModelSettings(encoder="none"), progress=steps.append)
    admin.open("/language/ko")
    for step in steps:
        with bot.app.db.write() as connection:
            records.TRAINING_STEP.put(connection, step)
        told.append(admin.client.get("/models/progress").json()["step"])
    assert any(re.fullmatch(r"예문 \d+개로 학습하는 중", step) for step in told) and "진행하는 중" not in told
