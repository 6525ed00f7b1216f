from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.archive import FORMAT, Archive
from nlp.calibration import Rankings
from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.models import load_kind
from nlp.models.backend import keras
from nlp.models.semantic import network
from nlp.models.semantic.ridge import fit_read_out
from nlp.training import MAX_EXAMPLES, MAX_INTENTS, train
from nlp.vectors import unit
from tests.nlp.shop import DEFAULTS, FAQ, SPELLING_ONLY, answer, archive, examples, model


def trained(faq):
    return Classifier(train(faq, SPELLING_ONLY), SPELLING_ONLY)


def test_the_served_scores_are_those_of_the_keras_model(tmp_path):
    contents, texts = Archive.unpack(archive()), ["is the shop open today", "wo ist mein paket", "xq"]
    (tmp_path / "model.keras").write_bytes(contents.keras)
    inputs = load_kind("semantic").reader(contents.manifest.pipeline, contents.arrays, DEFAULTS)(texts).inputs
    expected = keras.saving.load_model(tmp_path / "model.keras")(inputs)
    np.testing.assert_allclose(model().scores(texts), expected, atol=1e-4)


def test_one_pattern_is_enough():
    classifier = trained(examples(hours="when are you open"))
    assert (answer(classifier, "when are you open today"), answer(classifier, "when do bats sleep")) == ("hours", None)


def test_a_text_under_two_tags_is_answered_only_once_one_is_blocked():
    classifier = trained([*FAQ, *examples(refund="what about the cost", shipping="What about the cost?")])
    torn, settled = classifier.classify(["what about the cost"] * 2, [(), {"refund"}])
    assert torn.decision == "suggest"
    assert (settled.tag, settled.decision) == ("shipping", "answer")


def test_an_off_topic_example_silences_its_like_and_is_no_intent():
    classifier = trained([*FAQ, *examples(oos="what is the wifi password here")])
    assert answer(model(SPELLING_ONLY), "what is the wifi password") == "password"
    assert answer(classifier, "what is the wifi password") is None
    assert "oos" not in classifier.tags


def test_a_built_in_off_topic_text_gives_way_to_the_owners_subject():
    classifier = trained([*FAQ, *examples(penguins="where do the penguins sleep|when are the penguins fed")])
    assert answer(classifier, "where do penguins sleep") == "penguins"


def test_a_tag_counts_as_an_example_unless_it_is_a_mere_number():
    classifier = trained([*FAQ, *examples(giftVouchers="can I buy a present", faq1="parking", faq2="toilets")])
    assert (answer(classifier, "gift vouchers?"), answer(classifier, "faq1")) == ("giftVouchers", None)


def test_examples_beyond_those_stored_still_teach(monkeypatch):
    monkeypatch.setattr(network, "MAX_STORED", 40)
    many = [Example(f"{text} {filler}", tag) for text, tag in FAQ for filler in ("now", "today", "friend", "sir")]
    packed = train(many, SPELLING_ONLY)
    classifier = Classifier(packed, SPELLING_ONLY)
    assert Archive.unpack(packed).arrays["table"].shape[1] == 40
    guesses = classifier.classify([text for text, _ in many])
    assert np.mean([guess.tag == tag for guess, (_, tag) in zip(guesses, many, strict=True)]) > 0.9


@pytest.mark.parametrize(
    ("faq", "cause"),
    [
        ([], "nothing to learn"),
        (examples(oos="the moon", blank=" "), "nothing to learn"),
        (FAQ[:1] * (MAX_EXAMPLES + 1), "limit is 200,000"),
        ([Example(f"text {number}", f"tag {number}") for number in range(MAX_INTENTS + 1)], "limit is 2,000"),
    ],
    ids=["empty", "no intent", "examples", "intents"],
)
def test_what_cannot_be_learned_is_refused_with_its_cause(faq, cause):
    with pytest.raises(InputError, match=cause):
        train(faq, SPELLING_ONLY)


def test_a_large_class_stores_one_of_each_of_its_wordings_and_a_small_one_everything(monkeypatch):
    monkeypatch.setattr(network, "MAX_STORED", 5)
    wordings, labels = np.array([0] * 40 + [1, 1, 2, 3, 3]), np.array([0] * 43 + [1, 1])
    stored = network.Likeness(["text"] * 45, np.eye(4)[wordings][:, None], [1.0], np.zeros((1, 4)), labels).stored
    assert wordings[stored].tolist() == [0, 1, 2, 3, 3]


def test_a_huge_intent_and_tiny_ones_beside_it_are_all_answered():
    chance = np.random.default_rng(0)
    labels = np.append(np.zeros(200, int), np.repeat(np.arange(1, 11), 2))
    # All texts share a direction, as those of one language do.
    points = unit(0.9 * np.eye(60)[labels] + np.eye(60)[-1] + chance.normal(0, 0.2, (len(labels), 60)))
    kernel = np.expm1(1.75 * points @ points.T) / np.expm1(1.75)
    held_out = Rankings.of(fit_read_out(lambda rows: kernel[rows], np.arange(220), labels, 12).held_out)
    assert np.mean((held_out.classes[:200, 0] == 0) & (held_out.scores[:200, 0] > 0.3)) > 0.8
    assert np.mean(held_out.classes[200:, 0] == labels[200:]) > 0.5


def test_a_learned_text_can_be_guessed_as_if_it_were_unseen():
    classifier = trained([*FAQ, Example("where is my parcel now", "hours")])
    assert answer(classifier, "where is my parcel now") == "hours"
    unseen, new = classifier.classify_unseen(["Where is my parcel NOW?", "refund please"])
    assert unseen.tag == "shipping"
    assert new == classifier.classify(["refund please"])[0]


def test_held_out_scores_equal_those_of_fitting_again_without_the_rows(monkeypatch):
    monkeypatch.setattr(
        "nlp.models.semantic.ridge._Profiles._profiles", lambda _, sums, sizes, labels: np.eye(3)[labels]
    )
    points, labels = np.random.default_rng(0).normal(size=(20, 4)), np.arange(20) % 4
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 2)

    def without(hidden):
        rest = np.delete(np.arange(20), hidden)
        weights = np.linalg.solve(kernel[rest][:, rest] + 0.08 * np.eye(len(rest)), np.eye(4)[labels[rest]])
        return kernel[hidden][:, rest] @ weights

    read_out = fit_read_out(lambda rows: kernel[rows], np.arange(20), labels, 4)
    np.testing.assert_allclose(read_out.held_out, np.vstack([without([row]) for row in range(20)]), atol=0.01)
    intent = np.flatnonzero(labels == 1)
    np.testing.assert_allclose(read_out.strangers[np.isin(read_out.stranger_rows, intent)], without(intent), atol=0.01)


@given(place=st.integers(-1200, 400), bit=st.integers(0, 7))
def test_an_archive_with_a_changed_bit_is_refused_or_unharmed(place, bit):
    changed = bytearray(archive(SPELLING_ONLY))
    changed[place] ^= 1 << bit
    try:
        classifier = Classifier(bytes(changed), SPELLING_ONLY)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert classifier.classify_unseen(["hi", "refund"]) == model(SPELLING_ONLY).classify_unseen(["hi", "refund"])


def test_a_cut_or_newer_archive_says_what_to_do():
    contents = Archive.unpack(archive(SPELLING_ONLY))
    newer = replace(contents, manifest=contents.manifest.model_copy(update={"format": FORMAT + 1}))
    for packed, cause in ((b"", "damaged"), (contents.pack()[:-100], "damaged"), (newer.pack(), "Upgrade Myna")):
        with pytest.raises(InputError, match=cause):
            Classifier(packed, SPELLING_ONLY)
