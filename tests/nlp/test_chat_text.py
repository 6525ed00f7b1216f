import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.features.ngrams import NgramIndex
from nlp.features.spelling import Speller
from nlp.features.tidying import MAX_CHARACTERS, tidy


@pytest.mark.parametrize(
    ("text", "tidied"),
    [
        ("Hi all! Good morning, how do I join? Thanks a lot 🙏", "how do i join?"),
        ("<@123> see https://example.org/a?b=c pleeeease <:wave:42>", "see pleease"),
        ("안녕하세요 환불 어떻게 하나요ㅠㅠ 감사합니다", "환불 어떻게 하나요"),
        ("你好，请问怎么申请退款？谢谢", "怎么申请退款?"),
        ("Hello everyone", "hello everyone"),
        ("hi my friend", "hi my friend"),
        ("history of the guild hall", "history of the guild hall"),
        ("it works now, thanks", "it works now, thanks"),
        ("👍", "👍"),
        ("error 1000", "error 1000"),
    ],
)
def test_tidying_keeps_what_was_asked(text, tidied):
    assert tidy(text) == tidied


@given(st.text(st.characters(), max_size=40), st.integers(1, 200))
def test_a_tidied_text_is_short_and_encodable(text, times):
    assert len(tidy(text * times).encode().decode()) <= MAX_CHARACTERS


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        *((slip, "refund") for slip in ("refnd", "reffund", "refnud", "refumd")),
        ("cart", "cart"),
        ("defund", "defund"),
        ("rfnud", "rfnud"),
        ("배송조회하고싶어요", "배송 조회 하고싶어요"),
    ],
)
def test_one_slip_is_mended_but_a_real_word_is_left_alone(typed, mended):
    speller = Speller(["refund", "card", "배송", "조회"], lambda word: 1 if word in ("refund", "card", "cart") else 3)
    assert speller.mend(typed) == mended


@given(st.lists(st.text("abc 한글", max_size=12), min_size=1, max_size=6))
def test_every_indexed_text_matches_itself_fully(texts):
    cosines = NgramIndex.of(texts).cosines(texts)
    np.testing.assert_allclose(cosines.diagonal(), 1, atol=1e-5)
    np.testing.assert_allclose(cosines, cosines.T, atol=1e-5)


def test_unknown_words_lower_the_cosine():
    cosines = NgramIndex.of(["refund", "parcel"]).cosines(["refund", "refund 환불", "环保"])
    assert cosines[0, 0] > cosines[1, 0] > cosines[2, 0] == 0
