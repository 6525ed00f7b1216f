from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.archive import Archive
from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.models.scratch.augmentation import validation_rows
from nlp.runtime import open_session
from nlp.settings import ModelSettings
from nlp.training import train
from nlp.words.pipeline import Pipeline
from nlp.words.vocabulary import pad

FAQ = {
    "hours": ["when do you open", "opening hours", "are you open on sunday", "what time do you close"],
    "price": ["how much does it cost", "what is the price", "is it expensive", "price of a ticket"],
    "parking": ["where can i park", "is there parking", "parking for my car", "停车场在哪里"],
}
EXAMPLES = [Example(text, tag) for tag, texts in FAQ.items() for text in texts]
SMALL = {"pooled": {}, "lstm": {"units": 24}, "cnn": {"units": 24, "kernel_sizes": (1, 2, 5)}}
MESSAGES = ["price", "when do you open the parking", "", "blorp " * 40 + "cost", "停车场"]


@pytest.fixture(scope="module", params=SMALL)
def archive(request):
    return train(EXAMPLES, ModelSettings(kind=request.param, epochs=8, **SMALL[request.param]))


@pytest.fixture(scope="module")
def classifier(archive):
    return Classifier(archive, ModelSettings())


@pytest.mark.slow
def test_a_tiny_faq_is_learned_with_its_held_out_examples(classifier):
    guesses = classifier.classify([text for text, _ in EXAMPLES])
    assert [(guess.tag, guess.decision) for guess in guesses] == [(tag, "answer") for _, tag in EXAMPLES]
    assert sum(guess is not None for guess in classifier.classify_unseen([text for text, _ in EXAMPLES])) == 1


def test_an_unknown_word_does_not_hide_the_question(classifier):
    guesses = classifier.classify(["<b>When</b> do you open tomorrow?", "how much does membership cost"])
    assert [guess.tag for guess in guesses] == ["hours", "price"]


def test_nonsense_gets_no_answer(classifier):
    nonsense = ["", "???", "asdf", "qwer zxcv uiop", "blorp " * 300, "ㅁㄴㅇㄹ", "기린은 목이 길다", "🦒"]
    assert {guess.decision for guess in classifier.classify(nonsense)} == {"unknown"}


@pytest.mark.filterwarnings("ignore:Layer .lstm.*does not support masking")
def test_served_scores_are_those_of_keras(archive, classifier, tmp_path):
    from nlp.models.backend import keras

    (tmp_path / "model.keras").write_bytes(Archive.unpack(archive).keras)
    network = keras.saving.load_model(tmp_path / "model.keras")
    pipeline = Pipeline.model_validate(classifier.manifest.pipeline)
    expected = network(pipeline.batch([pipeline.encode(text) for text in MESSAGES]))
    np.testing.assert_allclose(classifier.scores(MESSAGES), expected, atol=1e-5)


@pytest.mark.parametrize("padding", ["pre", "post"])
def test_padding_changes_no_score(archive, classifier, padding):
    pipeline = Pipeline.model_validate(classifier.manifest.pipeline)
    rows = [pipeline.encode(text)[: pipeline.length] for text in MESSAGES]
    padded = open_session(Archive.unpack(archive).onnx).run(None, {"words": pad(rows, 50, padding)})[0]
    np.testing.assert_allclose(padded, [classifier.scores([text])[0] for text in MESSAGES], atol=1e-5)


def test_the_manifest_has_the_curves(classifier):
    assert set(classifier.manifest.history) == {"accuracy", "loss", "val_accuracy", "val_loss"}


def test_one_pattern_is_enough_and_training_stops_early():
    settings = ModelSettings(kind="pooled", epochs=500, patience=1, embedding_size=7, units=9)
    classifier = Classifier(train([Example("opening hours", "hours")], settings), settings)
    assert [guess.decision for guess in classifier.classify(["Opening hours?", "zebra"])] == ["answer", "unknown"]
    assert len(classifier.manifest.history["loss"]) < 20
    assert "(None, None, 7)" in classifier.manifest.summary and "(None, 9)" in classifier.manifest.summary


@given(st.lists(st.integers(0, 5), min_size=1, max_size=80), st.floats(0, 0.5))
def test_the_validation_split_takes_its_share_and_leaves_each_intent_two_examples(labels, share):
    held_out = validation_rows([f"text {row}" for row in range(len(labels))], np.array(labels), share)
    spare = Counter({label: max(count - 2, 0) for label, count in Counter(labels).items()})
    assert Counter(labels[row] for row in held_out) <= spare
    assert len(set(held_out)) == min(round(share * len(labels)), spare.total())
