"""An FAQ page with one question an entry, and what a help forum sends it."""

from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.classifier import Classifier
from nlp.faq.intents import ANY_LANGUAGE, Faq, Intent
from nlp.features.posts import WINDOW, questions, views, width, windows
from nlp.features.stance import stances
from nlp.features.tidying import tidy
from nlp.training import train
from tests.nlp.shop import DEFAULTS

PAGE = {
    "autostart": (
        "How do I stop Wren from starting at login?",
        "Open Settings, then General, and untick Launch with the system. It then stays closed when the computer boots.",
    ),
    "proxy": (
        "How do I use Wren behind a proxy?",
        "Enter the host and port under Settings, Network. A company firewall needs its certificate added too.",
    ),
    "upgrade": (
        "How do I upgrade?",
        "Download the newest installer and run it over the old version. Your notes and settings are kept as they are.",
    ),
    "locked": (
        "What does E_BUSY mean?",
        "`E_BUSY: database is locked` appears when a second copy has the notebook open. Quit it, and delete wren.lock.",
    ),
    "mobile": (
        "Which platforms are supported?",
        "Windows, macOS and Linux. There is an Android app in the Play Store, and an iPhone and iPad app is planned.",
    ),
    "price": (
        "How much does it cost?",
        "Wren is free for personal use. Companies pay four euros a month for each seat.",
    ),
    "export": (
        "Can I export my notes as PDF?",
        "Choose File, Export, PDF. It writes one printable document for the note or for the whole notebook.",
    ),
    "password": (
        "I forgot my password",
        "Press Forgot password on the sign-in page, and we mail you a link to choose a new one within the hour.",
    ),
}
LOG = "\n".join(f"[12:00:{n:02}] INFO {word} {n * 37} of 5000 ok" for n, word in enumerate(["scan", "index"] * 45))
STORY = (
    "We are a small choir in the north. Rehearsals are on Tuesdays in the old school, and my aunt brings soup. "
    "Last winter the heating broke and we sang in our coats. The tenors were late as always. In spring we travel to "
    "a festival by the sea, where we once came third. Our conductor has two greyhounds that sleep under the piano. "
    "The hall is being painted green this year. My neighbour bakes the cakes for the interval. We have been singing "
    "the same four carols since the eighties. Nobody remembers who chose them. The bus driver knows them by heart. "
    "On the way home we usually stop for chips. It rained for the whole of the last trip, and the tent leaked. "
)


@cache
def page():
    faq = Faq({tag: Intent(tag, (asked,), {ANY_LANGUAGE: (answer,)}) for tag, (asked, answer) in PAGE.items()})
    return Classifier(train(faq.examples(), DEFAULTS, answers=faq.answers()), DEFAULTS)


def answers(text):
    [guess] = page().classify([text])
    return [guess.tag, *guess.also] if guess.decision == "answer" else []


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("is there an app for android or iphone?", "mobile"),
        ("how can I prevent it from launching at login", "autostart"),
        ("can I use it behind our company proxy?", "proxy"),
        ("how do I upgrade to the newest version", "upgrade"),
        (
            "cant get in\nHi all, back after a long holiday and I have no idea what my password was. I tried the three "
            "that I always use and the sign-in page refuses them all. Version 3.2 on Windows. How do I get a new one?",
            "password",
        ),
        (f"won't open my notebook\n```\n{LOG}\nERROR E_BUSY: database is locked\n```\nany idea?", "locked"),
        (f"help\n{LOG}\nCan I export the notes as a PDF document?", "export"),
        (f"{STORY}{STORY.upper()}Anyway, how can I export our notes as PDF?", "export"),
    ],
    ids=lambda value: value[:30],
)
def test_a_post_is_answered_from_the_page_alone(text, tag):
    assert answers(text) == [tag]


@pytest.mark.parametrize(
    "text",
    [
        "How do I make it start at login?",
        "I'm not behind a proxy and it still fails",
        "just upgraded, works great",
        "how do I undo the upgrade?",
        "I already reset my password and it still says I forgot it",
        "thanks, the pdf export worked",
        f"{STORY}{STORY.upper()}",
        f"what is this?\n```\n{LOG}\n```",
    ],
    ids=lambda value: value[:30],
)
def test_sharing_an_entrys_words_is_not_asking_it(text):
    assert answers(text) == []


def test_the_opposite_of_an_entry_gets_it_as_a_suggestion():
    [guess] = page().classify(["How do I make Wren start at login?"])
    assert (guess.tag, guess.decision, guess.certain) == ("autostart", "suggest", False)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("How much does it cost? And can I export my notes to PDF?", ["price", "export"]),
        ("how do I upgrade wren and how do I use it behind a proxy", ["upgrade", "proxy"]),
        ("Can I export to PDF? I mean all my notes as one PDF?", ["export"]),
        ("How much does it cost? Does anyone here keep bees?", ["price"]),
    ],
)
def test_two_clear_questions_get_two_answers(text, tags):
    assert answers(text) == tags


@pytest.mark.parametrize(
    ("pattern", "asked", "contradicts"),
    [
        ("How do I turn on sync?", "how do I turn sync off", True),
        ("How do I turn off sync?", "how can I disable sync", False),
        ("How do I turn off sync?", "how do I enable sync", True),
        ("Why does sync stall?", "sync stops at 99%", False),
        ("How do I close my account?", "I want to delete my account", False),
        ("Can I get a refund?", "I don't want a refund, only an invoice", True),
        ("I'm not an admin, can I install it?", "i am not an admin here", False),
        ("Why is it slow?", "it is not loading and very slow", False),
        ("자동 실행은 어떻게 켜나요?", "자동 실행 끄고 싶어요", True),
        ("프록시 설정 방법", "프록시 안 쓰는데 안 돼요", True),
        ("怎么开启同步？", "怎么关闭同步", True),
        ("怎么关闭同步？", "如何禁用同步", False),
    ],
)
def test_a_message_is_held_against_what_the_patterns_wish(pattern, asked, contradicts):
    assert stances({"tag": [tidy(pattern)]})["tag"].contradicts(tidy(asked)) == contradicts


def test_a_long_log_gives_way_to_the_words_and_the_error():
    [gist] = views(f"it hangs\n```\n{LOG}\nfatal: out of memory\n{LOG[:200]}\n```\nwhy?")
    assert gist.startswith("it hangs\nwhy?\nfatal: out of memory\n") and len(gist) < 250


@given(st.text("ab 한?.\n`[1", max_size=60), st.integers(1, 100))
def test_windows_keep_every_character_and_views_are_never_missing(text, times):
    pieces = windows(text * times)
    assert "".join("".join(pieces).split()) == "".join((text * times).split())
    assert all(width("".join(piece.split())) <= 3 * WINDOW for piece in pieces)
    assert views(text * times) and len(questions(text * times)) != 1
