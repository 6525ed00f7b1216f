import json

import numpy as np
import pytest

from nlp.calibration import Guess
from nlp.evaluation.advice import advise
from nlp.evaluation.measures import Confusion, measure
from nlp.evaluation.validation import cross_validate, folds
from nlp.faq.intents import Example
from nlp.models.scratch.thresholds import calibrate
from nlp.text import normalise
from tests.installed import Installation
from tests.nlp.shop import FAQ, SPELLING_ONLY, examples, model


def outcome(tag, guessed, confidence):
    decision = "answer" if confidence > 0.5 else "unknown"
    return Example(f"about {tag}", tag), Guess(guessed, confidence, decision, confidence > 0.8, (), 0)


def test_measures_count_what_their_names_say():
    on_topic = [("a", "a", 0.9), ("a", "a", 0.4), ("a", "b", 0.6), ("b", "b", 0.55)]
    measures = measure(outcome(*row) for row in [*on_topic, ("oos", "a", 0.6), ("oos", "a", 0.1)])
    assert (measures.accuracy, measures.answered_right, measures.answered_wrong) == (0.75, 0.5, 0.25)
    assert (measures.butts_in, measures.butts_in_overheard, measures.safe_answers) == (0.5, 0, 0.25)
    assert measures.macro_f1 == pytest.approx((0.8 + 2 / 3) / 2)
    assert measures.confusions == [Confusion("a", "b", 1, ["about a"])]


def test_nothing_to_count_is_not_a_score_of_zero():
    assert measure([outcome("oos", "a", 0.1)]).accuracy is None
    assert measure([outcome("a", "a", 0.1)]).butts_in is None


def test_duplicates_never_sit_on_both_sides_of_a_fold():
    splits = list(folds([*FAQ, *(Example(f"{text.upper()}!", tag) for text, tag in FAQ), Example("hi", "thanks")]))
    for learned, tested in splits:
        assert not {normalise(text) for text, _ in learned} & {normalise(text) for text, _ in tested}
    assert sorted(row for _, tested in splits for row in tested) == sorted(FAQ[1:])


def test_advice_names_what_is_wrong_with_a_muddled_faq():
    muddled = examples(
        hours="I forgot my password again",
        wifi="wifi code|hello",
        tickets="buy a ticket for friday|ticket price for adults|can I cancel a ticket|ticket for children",
        passes="buy a ticket for monday|ticket price for students|can I cancel my ticket|ticket for small children",
    )
    faq = (*FAQ, *muddled)
    advice = advise(faq, cross_validate(faq, model(SPELLING_ONLY, faq), SPELLING_ONLY, print))
    assert {(item.kind, item.tags) for item in advice} >= {
        ("conflict", ("greeting", "wifi")),
        ("mislabelled", ("hours", "password")),
        ("overlap", ("passes", "tickets")),
        ("few_patterns", ("wifi",)),
    }
    assert not any("refund" in item.tags for item in advice)


def test_a_softmax_models_thresholds_rise_with_its_mistakes():
    best = np.random.default_rng(0).uniform(0.5, 1, 500)
    scores = np.column_stack([best, np.zeros(500), 1 - best])
    easy, muddled = calibrate(scores, np.zeros(500, int)), calibrate(scores, (best < 0.8).astype(int))
    assert easy.suggest < easy.answer < muddled.answer < muddled.certain
    assert easy.confidence(0) < 0.2 < 0.5 <= easy.confidence(easy.answer) < easy.confidence(easy.certain)


@pytest.mark.slow
def test_the_command_scores_a_file_or_advises(tmp_path):
    patterns = {tag: [text for text, own in FAQ if own == tag][:3] for _, tag in FAQ}
    faq = {"intents": [{"tag": tag, "patterns": texts, "responses": ["."]} for tag, texts in patterns.items()]}
    shop = Installation(tmp_path, faq, model={"encoder": "none"})
    rows = "text,intent\nforgot my password,password\nwhere is my parcel now,hours\nhello,greeting\nbeep,oos\n"
    (tmp_path / "tests.csv").write_text(rows)
    scored = shop.myna("eval", "tests.csv", "--json")
    result = json.loads(scored.stdout)
    assert (result["accuracy"], result["butts_in"]) == (pytest.approx(2 / 3), 0)
    assert result["confusions"][0]["texts"] == ["where is my parcel now"]
    assert "1 of the 4 rows equal a pattern" in scored.stderr and "tensorflow" not in scored.stderr.lower()
    assert 'Only 3 patterns in "greeting", "thanks"' in shop.myna("eval").stdout
