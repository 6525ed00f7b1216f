import unicodedata

import pytest
from hypothesis import given

from nlp.text import normalise
from tests.nlp.faq.samples import quick, strings_of

texts = strings_of([*"aß1.#%-'_ \u200b\u0301İＡ한", "\u1112", "\u1161"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What's  the PRICE?", "whats the price"),
        ("ｈｅｌｌｏ！", "hello"),
        ("你好，在吗？", "你好 在吗"),
        ("안녕~", unicodedata.normalize("NFD", "안녕")),
        ("re\u200bfund\u00a0now", "refund_now"),
        ("❤\ufe0f", "❤"),
        ("?!…", ""),
    ],
)
def test_case_width_spacing_and_punctuation_make_no_difference(one, other):
    assert normalise(one) == normalise(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("C#", "C"), ("C++", "C"), ("50%", "50"), ("1.5", "1 5"), ("👍", "👎"), ("sí", "si"), ("कि", "की")],
)
def test_signs_that_carry_meaning_stay(one, other):
    assert normalise(one) != normalise(other)


@quick
@given(texts)
def test_a_key_is_its_own_key(text):
    assert normalise(normalise(text)) == normalise(text)


@quick
@given(texts)
def test_decomposed_and_padded_text_has_the_same_key(text):
    assert normalise(f" {unicodedata.normalize('NFD', text)} ?") == normalise(text)
