import numpy as np
import pytest

from nlp.calibration import Guess
from nlp.labelling.usefulness import gains, usefulness
from nlp.vectors import unit

NO_LABELS = np.empty((0, 3))


def guess(*scores):
    return Guess("a", 0.5, "suggest", False, tuple(zip("abcde", scores, strict=False)), 0.0)


def order(needs, vectors, labelled=NO_LABELS):
    return np.argsort(gains(needs, unit(np.array(vectors, float)), labelled))[::-1].tolist()


def test_a_close_call_is_more_useful_than_a_clear_one():
    assert 1 > usefulness(guess(0.4, 0.39, 0.38)) > usefulness(guess(0.4, 0.39)) > usefulness(guess(0.4, 0.1)) > 0
    assert usefulness(guess(1.0)) == pytest.approx(0, abs=0.001)


def test_a_question_unlike_the_only_intent_is_useful():
    assert usefulness(guess(0.02)) > 0.4


def test_a_guess_with_every_intent_out_of_context_is_useful():
    assert usefulness(guess()) == 0.5


def test_a_typical_question_comes_first_and_the_next_is_about_something_else():
    assert order([1, 1, 1, 1], [[1, 0.2, 0], [0, 0, 1], [1, 0, 0], [1, -0.2, 0]])[:2] == [2, 1]


def test_a_question_like_one_just_labelled_waits():
    assert order([1, 0.5], [[1, 0.1, 0], [0, 0, 1]], labelled=np.eye(3)[:1]) == [1, 0]


def test_unrelated_questions_gain_what_they_need():
    assert gains([0.5, 3, 0], np.eye(3), NO_LABELS) == pytest.approx([0.5, 3, 0])


def test_nothing_is_gained_where_nothing_is_needed():
    assert gains([0, 0, 0], np.eye(3), NO_LABELS) == [0, 0, 0]
    assert gains([], NO_LABELS, NO_LABELS) == []
