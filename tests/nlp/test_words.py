import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.settings import ModelSettings
from nlp.words.cleaning import clean
from nlp.words.pipeline import Pipeline
from nlp.words.segmenting import segment, segmenter
from nlp.words.vocabulary import UNKNOWN, Vocabulary, pad

ends = st.sampled_from(["pre", "post"])
any_text = st.text() | st.text("ab1 <>/&;#.'-=\n가을날씨天气です")
# Keras keeps apostrophes and splits numbers, which `test_cleaning` shows that Myna does not. `<a>` would be HTML.
english = st.lists(
    st.sampled_from(["The", "the", "cat", "NOT", "him/her", "well-known", "a", "shop", "opens", "nine"])
    | st.text('abC!"$%()*+,-./:;=>?@[\\]^_{|}~\t\n', max_size=5)
).map(" ".join)


def fit(*texts, **settings):
    return Pipeline.fit(texts, ModelSettings(**settings))


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Tell him/her: it's WELL-KNOWN!", "tell him her its well known"),
        ('<p class="x">Fish&nbsp;&amp;<br/>chips</p><!-- note -->', "fish chips"),
        ("x<y and y>z", "x y and y z"),
        ("C# costs $1.50", "c# costs 1.50"),
        ("ＷＩＦＩ，密码？", "wifi 密码"),
        ("नमस्ते, Café", "नमस्ते café"),
        ("?!", ""),
    ],
)
def test_cleaning(text, cleaned):
    assert clean(text) == cleaned


def test_each_stretch_of_a_mixed_text_is_split_by_its_script():
    text = "Discord에서 서버를 찾아요, 图书馆几点开门? カード ok"
    assert " ".join(fit(text).words(text)) == "discord 에서 서버 를 찾 어요 图书馆 几点 开门 カ ー ド ok"


@pytest.mark.parametrize(("module", "text"), [("kiwipiepy", "영업 시간"), ("rjieba", "营业时间")])
def test_the_extra_is_asked_for_only_when_the_examples_need_it(monkeypatch, module, text):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr("nlp.words.segmenting.segmenter", segmenter.__wrapped__)
    assert set(fit("opening hours").encode(text)) == {UNKNOWN}
    with pytest.raises(InputError, match=r'pip install "\.\[words\]"'):
        fit(text)


def test_stop_words_are_kept_unless_asked():
    assert fit("x").words("the app is not working") == ["the", "app", "is", "not", "working"]
    assert fit("x", stop_words=True).words("the app is not working") == ["app", "working"]
    assert fit("x", stop_words=["The", "is"]).words("the app is not working") == ["app", "not", "working"]
    assert fit("x", stop_words=True).words("who are you") == ["who", "are", "you"]


def test_stop_words_typed_as_one_string_get_an_example():
    with pytest.raises(ValueError, match="a list of words, as in"):
        ModelSettings(stop_words="the, a")


def test_the_length_follows_the_examples_and_not_one_essay_among_them():
    usual = ["word " * 12] * 200
    assert fit(*usual).length == fit(*usual, "word " * 500).length == 24
    assert fit("hi").length == 16
    assert fit(*usual, length=5).length == 5


@given(st.lists(english, min_size=1), english, st.integers(3, 20))
def test_english_is_numbered_as_by_the_keras_tokenizer(texts, unseen, size):
    import nlp.models.backend  # noqa: F401

    from keras.src.legacy.preprocessing.text import Tokenizer  # isort: skip

    reference = Tokenizer(num_words=size, oov_token="<oov>")
    reference.fit_on_texts(texts)
    pipeline = fit(*texts, vocabulary_size=size)
    numbers = [pipeline.vocabulary.encode(pipeline.words(text)) for text in (*texts, unseen)]
    assert numbers == reference.texts_to_sequences([*texts, unseen])
    assert [" ".join(pipeline.vocabulary.decode(row)) for row in numbers] == reference.sequences_to_texts(numbers)


@given(st.lists(st.lists(st.integers(1, 99)), min_size=1), st.integers(1, 12), ends, ends)
def test_padding_is_that_of_keras(rows, length, padding, truncating):
    from nlp.models.backend import keras

    reference = keras.utils.pad_sequences(rows, length, padding=padding, truncating=truncating)
    assert pad(rows, length, padding, truncating).tolist() == reference.tolist()


@given(any_text)
def test_splitting_loses_no_letter(text):
    cleaned = clean(text)
    assert "".join(segment(cleaned, ["chinese"])) == cleaned.replace(" ", "")


@given(st.lists(any_text, min_size=1, max_size=5), ends)
def test_any_text_decodes_to_its_words_after_the_pipeline_is_saved(texts, padding):
    fitted = fit(*texts, padding=padding, length=1000)
    pipeline = Pipeline.model_validate_json(fitted.model_dump_json())
    for text, row in zip(texts, pipeline.batch([pipeline.encode(text) for text in texts]), strict=True):
        assert pipeline.vocabulary.decode(row) == (fitted.words(text) or ["<oov>"])


def test_a_full_vocabulary_keeps_the_most_frequent_words():
    vocabulary = Vocabulary.of([["rare", "often"], ["often", "twice", "often", "twice"]], size=4)
    assert vocabulary.encode(["often", "twice", "rare"]) == [2, 3, UNKNOWN]
