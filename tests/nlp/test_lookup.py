"""Labels that are looked up by meaning, beside a model that has not learned them."""

import numpy as np
import pytest

from nlp.faq.intents import OFF_TOPIC
from nlp.labelling.label_noise import rival_of
from nlp.lookup import Label, LabelLookup, LabelVectors
from nlp.vectors import Frozen
from tests.nlp.shop import model

POST = (
    "Charged twice\nHi all, I bought a kettle on Friday with my card. My bank statement now shows the same amount "
    "taken two times, a minute apart. I only clicked once, and only one kettle is in the confirmation. What now?"
)
OTHER_POST = (
    "Double charge on my card\nHello, I ordered a lamp yesterday and the payment was taken twice according to my bank "
    "statement. The confirmation lists a single lamp. Who do I talk to about the second charge?"
)


def lookup(*pairs, confirmed=False):
    labels = {number: Label(number, text, tag, confirmed) for number, (text, tag) in enumerate(pairs)}
    vectors = LabelVectors(model().centres).updated((), enumerate(model().frozen([text for text, _ in pairs])))

    def sure_tag(text):
        [guess] = model().classify([text])
        return guess.tag if guess.certain else ""

    return LabelLookup(labels, vectors, sure_tag)


def guess(text, *pairs, blocked=(), confirmed=False):
    return model().classify([text], [blocked], lookup(*pairs, confirmed=confirmed).support if pairs else None)[0]


def answer(text, *pairs, **options):
    found = guess(text, *pairs, **options)
    return found.tag if found.decision == "answer" else None


@pytest.mark.parametrize(
    ("labelled", "asked"),
    [
        ("my card was charged twice", "you charged my card two times"),
        ("the kettle came with a cracked lid", "the lid of my kettle is cracked"),
        ("주전자 뚜껑이 깨져서 왔어요", "주전자 뚜껑이 깨져 있네요"),
        (POST, OTHER_POST),
    ],
)
def test_one_label_answers_another_wording(labelled, asked):
    assert answer(asked) is None
    assert answer(asked, (labelled, "refund")) == "refund"


@pytest.mark.parametrize("asked", ["do you sell guitars?", "who won the match", "기타도 파나요"])
def test_a_label_answers_nothing_unrelated(asked):
    labels = ("my card was charged twice", "refund"), ("뚜껑이 깨져서 왔어요", "refund"), (POST, "refund")
    assert answer(asked, *labels) is None


def test_an_off_topic_label_silences_its_like_and_no_good_question():
    label = "when does the museum open?", OFF_TOPIC
    assert guess("when is the museum opening?").decision != "unknown"
    assert guess("when is the museum opening?", label).decision == "unknown"
    assert answer("when do you open?", label) == "hours"


@pytest.mark.parametrize("slip", ["hours", OFF_TOPIC])
def test_a_lone_label_does_not_overrule_a_sure_answer(slip):
    label = "I have forgotten my password", slip
    assert answer("I forgot the password", label) == answer("password forgotten, help", label) == "password"


def test_labels_that_agree_or_were_confirmed_do():
    labels = ("I have forgotten my password", "hours"), ("I forgot my password again", "hours")
    assert answer("I forgot the password", *labels) != "password"
    assert answer("I've forgotten my password", labels[0]) == "password"
    assert answer("I've forgotten my password", labels[0], confirmed=True) != "password"


def test_a_label_under_a_blocked_or_unknown_tag_counts_for_nothing():
    asked, labelled = "you charged my card two times", "my card was charged twice"
    assert guess(asked, (labelled, "refund"), blocked=["refund"]) == guess(asked, blocked=["refund"])
    assert guess(asked, (labelled, "gone")) == guess(asked)


def test_a_label_is_doubted_for_the_faq_or_for_its_neighbours():
    def rival(text, tag, *others, rated_wrong=False):
        neighbours = lookup(*others).neighbours(text, model().frozen([text])[0]) if others else []
        return rival_of(tag, guess(text), neighbours, rated_wrong=rated_wrong)

    assert rival("I have forgotten my password", OFF_TOPIC) == "password"
    assert rival("I have forgotten my password", OFF_TOPIC, rated_wrong=True) is None
    assert rival("my card was charged twice", "hours") is None
    assert rival("my card was charged twice", "hours", ("you charged my card two times", "refund")) == "refund"


def test_the_shortlist_of_a_long_table_holds_the_nearest():
    dice = np.random.default_rng(0)
    layers = dice.normal(size=(3000, 2, 100))
    vectors = LabelVectors({"": np.zeros((2, 100))}).updated((), ((n, Frozen("", one)) for n, one in enumerate(layers)))
    vectors = vectors.updated(range(1, 3000), ())
    found = LabelLookup({n: Label(n, "", "tag") for n in range(1, 3000)}, vectors, str)

    def nearest(row):
        return found.neighbours("", Frozen("", layers[row] + dice.normal(size=(2, 100)) * 0.7))[0].label.id

    assert [nearest(row) for row in range(1, 3000, 100)] == list(range(1, 3000, 100))
    assert nearest(0) != 0
