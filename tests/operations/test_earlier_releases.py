"""What a released version stored must go on working. If this fails, add a migration: do not remake the file."""

import lzma
from contextlib import closing
from pathlib import Path

import pytest

from bot.app import Myna
from bot.settings import Settings
from bot.store import event_queue, messages
from bot.training.examples import trainable
from bot.training.retraining import retrain
from bot.training.versions import roll_back

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("myna-*.db.xz"))
assert RELEASES


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def app(request, tmp_path):
    (tmp_path / "myna.db").write_bytes(lzma.decompress(request.param.read_bytes()))
    with closing(Myna(Settings(data_dir=tmp_path, model={"encoder": "none"}))) as app:
        yield app


def test_its_model_answers_without_training(app):
    texts = ["could I get a refund for my order", "where can I park the car", "the courier left nothing at the door"]
    assert app.kb.current.model.version == 2
    assert [guess.tag for guess in app.kb.current.classifier.classify(texts)] == ["refund", "parking", "shipping"]


def test_its_log_labels_consent_edits_team_and_queue_are_kept(app):
    with app.db.read() as connection:
        logged = [(message.label, message.consented) for message in messages.rows(connection)]
        [[waiting]] = event_queue.waiting(connection, event_queue.conversations(connection, ["telegram"], 10))
    assert logged == [("shipping", True), ("hours", False), (None, False)]
    assert waiting.event.text == "when are you open"
    labelled = {example.text for example in trainable(app.kb, app.settings) if example.message_id}
    assert labelled == {"the courier left nothing at my door", "몇 시에 문을 여나요"}
    assert app.kb.current.faq.intents["refund"].responses_in(["en"]) == ("Refunds take a week.",)
    assert "telegram:6" in app.kb.current.roster.moderators and "on" in app.kb.current.roster.listening.values()


def test_it_can_be_retrained_and_rolled_back_to(app):
    assert retrain(app.kb, app.settings, "telegram:1", "asked", len).version == 3
    assert roll_back(app.kb, app.settings).live == app.kb.current.model.version == 2
