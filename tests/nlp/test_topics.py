from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

from nlp.faq.intents import Example
from nlp.features.ngrams import sketch
from nlp.labelling import topics
from nlp.labelling.topics import group, vectors_of
from nlp.vectors import unit

BY_SPELLING = SimpleNamespace(embed=sketch)
FAQ = [Example("when are you open", "hours"), Example("where is my parcel", "shipping")]
VOUCHERS = ["do you sell gift vouchers", "gift vouchers?", "can I buy a gift voucher", "any gift vouchers left"]


def grouped(texts, classifier=BY_SPELLING):
    return [{texts[place] for place in places} for places in group(vectors_of(classifier.embed, texts, FAQ))]


def test_the_largest_group_comes_first_and_a_stray_is_left_out():
    assert [sorted(places) for places in group(np.eye(3)[[0, 0, 1, 2, 2, 2]])] == [[3, 4, 5], [0, 1]]


def test_a_groups_most_central_member_comes_first():
    assert group(unit(np.array([[1, 0.5], [1, -0.5], [1, 0]])))[0][0] == 2


@pytest.mark.parametrize("vectors", [np.empty((0, 4)), np.ones((1, 1)), np.zeros((3, 4))])
def test_nothing_to_compare_makes_no_group(vectors):
    assert group(vectors) == []


@given(st.integers(0, 10_000), st.integers(2, 80))
def test_groups_are_those_of_average_linkage(seed, count):
    vectors = unit(np.random.default_rng(seed).normal(size=(count, 6)))
    numbers = fcluster(linkage(vectors, "average", "cosine"), 1 - topics._LEAST_LIKENESS, "distance")
    expected = [np.flatnonzero(numbers == number).tolist() for number in set(numbers)]
    assert sorted(map(sorted, group(vectors))) == sorted(places for places in expected if places[1:])


def test_questions_on_one_topic_are_found_among_others():
    assert grouped(["my dog ate the box", *VOUCHERS, "forgot the password"]) == [set(VOUCHERS)]


def test_a_queue_that_is_all_one_topic_is_one_group():
    assert grouped(VOUCHERS) == [set(VOUCHERS)]


def test_one_topic_is_one_group_in_a_language_that_the_faq_lacks():
    dutch = ["hebben jullie ook cadeaubonnen", "hebben jullie cadeaubonnen", "hebben jullie nog cadeaubonnen"]
    assert grouped(dutch) == [set(dutch)]


def test_near_identical_korean_questions_are_one_group():
    korean = ["주차장 있나요?", "주차장이 있나요", "혹시 주차장 있나요?", "주차장은 있나요", "거기 주차장 있나요"]
    assert grouped(korean) == [set(korean)]


def test_sharing_a_language_makes_no_topic():
    def embed(texts):
        return unit(np.hstack([sketch(texts), [[2.0 * (not text.isascii())] for text in texts]]))

    korean = ["주차장이 있나요", "비밀번호를 잊었어요", "강아지 사료 추천", "상품권 살 수 있어요"]
    assert grouped([*korean[:2], *VOUCHERS, *korean[2:]], SimpleNamespace(embed=embed)) == [set(VOUCHERS)]


@given(st.lists(st.text(max_size=20), min_size=1, max_size=5))
def test_any_texts_get_a_vector_each(texts):
    vectors = vectors_of(BY_SPELLING.embed, texts, FAQ)
    assert len(vectors) == len(texts) and np.isfinite(vectors).all()
