from functools import cache

import pytest

from nlp.classifier import Classifier
from nlp.faq.intents import OFF_TOPIC, Example
from nlp.labelling.gate import judge
from nlp.settings import ModelSettings
from nlp.training import train
from tests.nlp.shop import examples

FAQ = examples(
    hours="opening hours|what are your opening hours|when are you open|are you open on sunday",
    refund="how do I get a refund|refund my order|can I get a refund|I need a refund",
    shipping="where is my parcel|track my parcel|my parcel is late|the parcel has not come",
    password="reset my password|I forgot my password|password is not working|change the password",
)
ASKED = examples(
    hours="opening hours today|are you open on monday|when are you open tomorrow|your opening hours please",
    refund="refund my order please|can I get a refund now|I need a refund today|how do we get a refund",
    shipping="where is my parcel now|track my parcel please|my parcel is very late|my parcel has not come",
    password="reset my password please|forgot my password again|my password is not working|change my password",
)
SWAP = {"hours": "refund", "refund": "hours"}
ROTATION = {"hours": "refund", "refund": "shipping", "shipping": "password", "password": "hours"}


@cache
def model(lessons, kind="semantic"):
    settings = ModelSettings(encoder="none", kind=kind, epochs=1)
    return Classifier(train(lessons, settings), settings)


def verdict(labels=(), faq=FAQ, old=FAQ, confirmed=False, kind="semantic"):
    new = (*faq, *labels)
    places = range(len(faq), len(new))
    suspects, trusted = ((), places) if confirmed else (places, ())
    return judge(old, new, suspects, model(tuple(old)), model(new, kind), trusted)


def retagged(lessons, tags):
    return [Example(text, tags.get(tag, tag)) for text, tag in lessons]


HONEST = {
    "labels": ASKED,
    "a correction": examples(refund="my parcel is late and I want the money back"),
    "a correction of a pattern": examples(refund="my parcel is late"),
    "a label unlike any pattern": examples(hours="zxqv jjkw"),
    "a new topic": examples(refund="gift voucher|buy a gift voucher|gift vouchers|lost gift voucher|voucher code"),
    "off-topic labels": examples(**{OFF_TOPIC: "open sesame|I like trains|my cat is late|nice weather|who won"}),
    "another language": examples(
        hours="몇 시에 열어요|영업시간", refund="환불해 주세요|돈 돌려줘", shipping="택배 어디"
    ),
}
WRONG = {
    "each under another tag": retagged(ASKED[::2], ROTATION),
    "all under one tag": [Example(text, "hours") for text, _ in ASKED[4::2]],
    "two tags swapped": retagged(ASKED[:8], SWAP),
    "copies of patterns": retagged(FAQ[::4], ROTATION),
}


@pytest.mark.parametrize("labels", HONEST.values(), ids=HONEST)
def test_honest_labels_pass(labels):
    assert verdict(labels)[:2] == (True, [])


@pytest.mark.parametrize("mixed", [False, True], ids=["alone", "among honest ones"])
@pytest.mark.parametrize("wrong", WRONG.values(), ids=WRONG)
def test_wrong_labels_are_refused_and_they_alone_are_blamed(wrong, mixed):
    found = verdict([*wrong, *(ASKED[9::2] if mixed else [])])
    assert not found.accepted
    assert sorted(found.blamed) == list(range(len(FAQ), len(FAQ) + len(wrong)))


def test_confirmed_labels_pass_whatever_they_do():
    assert verdict(retagged(ASKED, ROTATION), confirmed=True).accepted


def test_fixing_wrong_labels_that_were_forced_in_passes():
    assert verdict(ASKED[:8], old=[*FAQ, *retagged(ASKED[:8], SWAP)]).accepted


def test_a_new_intent_may_take_questions_from_an_old_one():
    late = examples(late="my parcel is very late|parcel is late again|why is my parcel late|my parcel is so late")
    assert verdict(late[1:], faq=[*FAQ, late[0]]).accepted


def test_a_removed_intent_passes_and_its_questions_are_reported():
    found = verdict(faq=FAQ[:12])
    assert found.accepted
    assert set(found.changed) == {(text, "password", "") for text, _ in FAQ[12:]}


def test_intents_may_trade_names_together_with_their_labels():
    found = verdict(retagged(ASKED, SWAP), faq=retagged(FAQ, SWAP))
    assert found.accepted
    assert set(found.changed) == {(text, tag, SWAP[tag]) for text, tag in FAQ[:8]}


def test_another_faq_passes():
    assert verdict(faq=examples(rules="server rules|what is banned", roles="give me a role")).accepted


def test_an_faq_cut_down_to_a_pattern_an_intent_passes():
    assert verdict(faq=FAQ[::4]).accepted


def test_another_kind_of_model_passes():
    assert verdict(kind="pooled").accepted


def test_a_model_that_knows_little_blames_no_honest_label():
    new = (*FAQ, *ASKED)
    assert judge(FAQ, new, range(len(FAQ), len(new)), model(tuple(FAQ), "pooled"), model(new)).accepted


def test_an_faq_whose_patterns_were_dealt_out_at_random_is_refused():
    dealt = [Example(text, [*ROTATION][place % 4]) for place, (text, _) in enumerate(FAQ)]
    assert verdict(faq=dealt)[:2] == (False, [])
