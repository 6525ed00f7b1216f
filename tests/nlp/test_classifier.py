import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.classifier import Classifier
from nlp.settings import ModelSettings
from tests.nlp.shop import DEFAULTS, FAQ, KOREAN_FAQ, SPELLING_ONLY, answer, archive, model

QUESTIONS = {
    "what time do you open on saturdays": "hours",
    "could you reimburse me": "refund",
    "my shipment still hasn't arrived": "shipping",
    "can't sign in to my account": "password",
}
both = pytest.mark.parametrize("settings", [DEFAULTS, SPELLING_ONLY], ids=["encoder", "no encoder"])


def korean():
    return model(faq=tuple(KOREAN_FAQ))


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        *QUESTIONS.items(),
        ("i frogot my pasword", "password"),
        ("Hello everyone! Where is my package? Thanks in advance 🙏", "shipping"),
        ("REFUND PLEEEEASE https://example.org/order/1", "refund"),
        ("¿Cómo puedo cambiar mi contraseña?", "password"),
        ("我的包裹在哪里？", "shipping"),
        ("it works now, thank you", "thanks"),
    ],
)
def test_a_question_in_other_words_is_answered(text, tag):
    assert answer(model(), text) == tag


@pytest.mark.parametrize("text", ["비밀번호가 기억이 안 나요", "비밀번호재설정하고싶어요", "I forgot my password"])
def test_a_korean_faq_is_understood_without_spaces_and_from_english(text):
    assert answer(korean(), text) == "비밀번호"


@pytest.mark.parametrize("text", ["오늘 날씨 어때요", "给我讲个笑话", "Wie backe ich Brot?", "какая столица Перу"])
def test_an_off_topic_question_in_another_language_is_not_answered(text):
    assert answer(model(), text) is None


def test_only_an_english_faq_is_read_by_the_english_encoder():
    assert "english" in model().manifest.pipeline
    assert "english" not in korean().manifest.pipeline


@both
def test_off_topic_messages_and_nonsense_are_not_answered(settings):
    chance = random.Random(1)
    keyboards = ["asdfghjkl", "0123456789", "?!.,-", "йцукенгшщз", "ㅂㅈㄷㄱㅅㅛㅕㅑ", "🐸🦀🚀"]
    mashed = ["".join(chance.choices(keys, k=chance.randint(5, 12))) for keys in keyboards for _ in range(10)]
    texts = ["", " ", "how do I bake bread?", "what is the capital of Peru", "my uncle bought a boat", *mashed]
    assert [text for text in texts if answer(model(settings), text)] == []


@both
@given(text=st.text(st.characters(), max_size=60))
def test_any_text_gets_a_real_intent_and_a_confidence(settings, text):
    [guess] = model(settings).classify([text])
    assert guess.tag == guess.ranking[0][0] and guess.tag in model(settings).tags
    assert 0 <= guess.confidence <= 1 and 0 <= guess.margin <= 1
    assert np.isfinite(model(settings).embed([text])).all()


def test_a_huge_message_is_judged_by_its_beginning():
    start = "where is my parcel " * 300
    assert model().classify([start + "refund " * 500_000]) == model().classify([start])


def test_a_guess_depends_on_neither_its_neighbours_nor_other_threads():
    texts = [*QUESTIONS, "환불 되나요?", "x" * 900] * 25
    with ThreadPoolExecutor(4) as pool:
        alone = [guess for [guess] in pool.map(lambda text: model().classify([text]), texts)]
    together = model().classify(texts)
    assert [guess.tag for guess in together] == [guess.tag for guess in alone]
    assert [guess.confidence for guess in together] == pytest.approx([guess.confidence for guess in alone], abs=1e-4)


def test_a_blocked_intent_is_neither_guessed_nor_replaced_by_a_wrong_answer():
    blocks = [(), {"refund", "no such tag"}, model().tags]
    free, blocked, hopeless = model().classify(["I want a refund"] * 3, blocks)
    assert (free.tag, free.decision) == ("refund", "answer")
    assert "refund" not in dict(blocked.ranking) and blocked.decision != "answer"
    assert (hopeless.tag, hopeless.decision, hopeless.ranking) == ("", "unknown", ())


def test_more_caution_answers_fewer_messages_and_overhearing_is_stricter_still():
    words = sorted({word for text, _ in FAQ for word in text.split()})
    chance = random.Random(0)
    texts = [" ".join(chance.sample(words, 3)) for _ in range(300)]
    answered = []
    for caution in ("low", "normal", "high"):
        guesses = Classifier(archive(SPELLING_ONLY), ModelSettings(encoder="none", caution=caution)).classify(texts)
        answered.append({row for row, guess in enumerate(guesses) if guess.decision == "answer"})
    assert answered[0] > answered[1] > answered[2] > {row for row, guess in enumerate(guesses) if guess.certain}


@both
def test_embeddings_are_unit_vectors_that_are_near_for_like_texts(settings):
    lost, forgot, hours = model(settings).embed(["I lost my password", "forgot the password", "opening hours"])
    assert lost @ lost == pytest.approx(1, abs=1e-5)
    assert lost @ forgot > lost @ hours + 0.2
    assert model(settings).embed([]).shape == (0, len(lost))


def test_serving_imports_no_training_library(tmp_path):
    (tmp_path / "model").write_bytes(archive())
    script = """
import sys
from nlp.classifier import Classifier
from nlp.settings import ModelSettings
import nlp.training
[guess] = Classifier(open("model", "rb").read(), ModelSettings()).classify(["I need a refund"])
print(guess.tag, *sorted({"keras", "tensorflow", "sklearn", "scipy", "onnx", "huggingface_hub"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("refund\n", "")
