import random

import pytest

from nlp import phrasing


@pytest.mark.parametrize(
    "text",
    [
        *("That didn't work", "that didn’t help.", "it doesnt work", "Still not working!", "nope, same error"),
        *("this is wrong", "I tried that and it didn't work", "already tried that", "that's not what I asked"),
        *("안 돼요", "그래도 안되네요", "해봤는데 안 됩니다", "해결이 안 됐어요", "여전히 똑같아요", "그게 아니라요"),
        *("还是不行", "没用啊", "我试过了，不管用", "这个方法没有效果", "不对", "還是不行。"),
    ],
)
def test_an_objection_is_recognised(text):
    assert phrasing.after_objection(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        *("that worked, thanks", "my login doesn't work", "wrong size delivered", "why does it not work on mac?"),
        *(
            "this is not right for my phone",
            "로그인이 안 돼요",
            "잘 돼요",
            "登录不行",
            "不行的话可以退款吗",
            "没用过这个",
        ),
    ],
)
def test_a_question_or_thanks_is_no_objection(text):
    assert phrasing.after_objection(text) is None


def test_what_follows_an_objection_is_kept():
    assert phrasing.after_objection("That didn't work. Can I get a refund?") == "can i get a refund?"


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("and on Windows?", "on windows"),
        ("Thanks! What about Linux", "linux"),
        ("on a Mac?", "on a mac"),
        ("그럼 윈도우는요?", "윈도우"),
        ("맥에서는?", "맥"),
        ("那 Windows 呢？", "windows"),
        ("在苹果电脑上呢", "苹果电脑"),
        ("and how do I pay?", ""),
        ("android app crashes", ""),
        ("윈도우에서는 어떻게 해요?", "윈도우"),
        ("환불은 어떻게 해요?", ""),
        ("运费是多少呢", ""),
    ],
)
def test_a_follow_up_names_its_subject(text, subject):
    assert phrasing.new_subject(text) == subject


@pytest.mark.parametrize(
    "text",
    [
        "how do I",
        "so I ordered a lamp and",
        "can someone help me?",
        "어제 주문했는데",
        "질문 있어요",
        "我想问一下",
        "就是，",
    ],
)
def test_a_sentence_that_breaks_off_is_not_whole(text):
    assert phrasing.breaks_off(text) and not phrasing.is_whole(text)


@pytest.mark.parametrize(
    "text",
    ["Who won the cup?", "what is the capital of peru", "what is this for?", "오늘 날씨 어떤가요", "今天会下雨吗"],
)
def test_a_finished_question_is_whole(text):
    assert phrasing.is_whole(text)


@pytest.mark.parametrize("text", ["what cards can I pay with", "I want a refund...", "환불하고 싶은데"])
def test_a_question_that_is_understood_may_end_loosely(text):
    assert phrasing.breaks_off(text) and not phrasing.breaks_off(text, understood=True)


def test_any_text_can_be_judged():
    pieces = [
        "and ",
        "no ",
        "그래도 ",
        "还是",
        "?",
        "…",
        "\n",
        "\ud83d",
        "는",
        "呢",
        " ",
        "that ",
        "didn't work",
        "ok,",
    ]
    chance = random.Random(3)
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=chance.choice([0, 1, 3, 8, 400])))
        assert not (phrasing.breaks_off(text) and phrasing.is_whole(text))
        assert len(phrasing.new_subject(text)) <= 3 * len(text) >= len(phrasing.after_objection(text) or "")
