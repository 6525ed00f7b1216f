import threading

from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.models.semantic import encoders
from nlp.settings import ModelSettings
from nlp.training import train


def test_no_answer_waits_for_an_encoder_whose_cache_was_deleted(monkeypatch, tmp_path):
    examples = [Example("when are you open", "hours"), Example("how do I get my money back", "refund")]
    classifier = Classifier(train(examples, ModelSettings()), ModelSettings())
    asked, downloaded = threading.Event(), threading.Event()
    monkeypatch.setattr(encoders, "converted", lambda *_: (asked.set(), downloaded.wait(30)))
    with monkeypatch.context() as deleted:
        deleted.setattr(encoders, "folder_of", lambda _: tmp_path / "gone")
        assert classifier.classify(["환불은 어떻게 받나요?", "what time do you open"])[1].tag == "hours"
        assert asked.wait(5)
    downloaded.set()
    assert classifier.classify(["환불은 어떻게 받나요?"])[0].tag == "refund"
