import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.drafting.reply import read_reply
from nlp.drafting.request import MOST_IN_A_PART, label_of, languages_of, parts, request
from nlp.faq.intents import Faq, Intent

LONG = 'It says "no room, sorry", what now?'
TAGS = ["refund", "faq_1", "faq_10", "thanks", "what now?", LONG, "환불은 어떻게 하나요?", "C", "C++", "a | b"]
FAQ = Faq({tag: Intent(tag, (f"question {number}",), {"*": ("An answer.",)}) for number, tag in enumerate(TAGS)})
ROWS = [("Money back, please", "refund"), ('It prints "full"', LONG), ("refunds are great", "oos")]


@pytest.mark.parametrize(
    "reply",
    [
        f'text,intent\n"Money back, please",refund\n"It prints ""full""",{label_of(LONG)}\nrefunds are great,oos',
        f'Money back, please,refund\r\nIt prints "full",{LONG}\r\nrefunds are great,oos\r\n',
        f"Sure! Here are some for faq_1, refund:\n\n```csv\nText, Intent\n“Money back, please”, Refund\n"
        f'“It prints "full"”, “{LONG}”\n“refunds are great”, OOS\n```\n\nTell me if you want more, thanks!',
        f'| text | intent |\n|---|:--|\n| Money back, please | `refund` |\n| It prints "full" | {LONG} |\n'
        "| refunds are great | **oos** |\n\nThat makes 1,000 or so, I hope.",
        f'1. "Money back, please",refund\n\n2. "It prints \\"full\\"",{label_of(LONG)}\n\n'
        "- refunds are great,off-topic",
        f'text,intent "Money back, please",refund "It prints ""full""",{label_of(LONG)} "refunds are great",oos',
        f'intent,text\nrefund,"Money back, please"\n{LONG},It prints "full"\noos,refunds are great',
        f'text;intent;;\nMoney back, please;refund;;\nIt prints "full";{label_of(LONG)};;\n'
        ";;;\nrefunds are great;oos;;",
        f'kind\ttext\tintent\nshort\tMoney back, please\trefund\nerror\tIt prints "full"\t{label_of(LONG)}\n'
        "miss\trefunds are great\toos",
        f"<think>\nmaybe this,refund\n</think>\n"
        f'Money back, please，refund\nIt prints "full"，{LONG}\nrefunds are great，oos',
    ],
)
def test_a_reply_is_read_however_it_is_dressed(reply):
    assert read_reply(reply, FAQ) == (ROWS, [])


def test_unknown_tags_are_reported_and_never_guessed():
    reply = 'a,faq_100\n"b, c","Where, then?"\nd,faq_1\ne, refunds\n| f | Big Plans |\n\nWell, that is all, friend.'
    assert read_reply(reply, FAQ) == ([("d", "faq_1")], ["faq_100", "Where, then?", "refunds", "Big Plans"])


def test_a_quoted_text_may_span_lines_and_one_that_never_ends_spoils_no_other():
    reply = '"I ran it and got:\n  Error 5,refund\nWhy?",faq_1\n"cut off\n"whole",refund'
    assert read_reply(reply, FAQ).rows == [("I ran it and got:\n  Error 5,refund\nWhy?", "faq_1"), ("whole", "refund")]


def test_the_request_pasted_back_by_mistake_holds_no_drafts():
    assert not read_reply(request(FAQ, list(FAQ.intents.values()), ["en"]), FAQ).rows


TEXTS = st.text(" ,;\"'|:?-*`가é\n" + "abc", max_size=30).map(lambda text: f"x{text}y")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(TEXTS, st.sampled_from([*TAGS, "oos"])), max_size=5), st.sampled_from([0, csv.QUOTE_ALL]))
def test_what_a_csv_writer_wrote_comes_back_whole(rows, quoting):
    csv.writer(file := io.StringIO(), quoting=quoting).writerows([("text", "intent"), *rows])
    assert read_reply(file.getvalue(), FAQ) == (rows, [])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text() | st.sampled_from([*TAGS, ",", '"', "\n", "|", "intent,text\n", "tag,text,x\n"])))
def test_any_text_gives_only_the_faqs_tags(pieces):
    assert {tag for _, tag in read_reply("".join(pieces), FAQ).rows} <= {*TAGS, "oos"}


def test_a_large_faq_goes_in_parts_that_leave_nothing_out():
    intents = [Intent(f"t{number}", ("why?",), {"*": ("word " * number * 9,)}) for number in range(60)]
    split = list(parts(intents))
    assert [intent for part in split for intent in part] == intents
    assert len(split[0]) == MOST_IN_A_PART > len(split[-2])


def test_the_request_names_the_communitys_languages():
    faq = Faq({"a": Intent("a", ("환불은 어떻게 받나요?",), {"ko": ("사흘 걸려요.",), "en": ("Three days.",)})})
    assert "codes: ko, en." in request(faq, [faq.intents["a"]], languages_of(faq))
