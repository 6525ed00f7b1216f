from datetime import date

import openpyxl
import pytest

from nlp.formats import read_faq, write_faq
from tests.nlp.faq.samples import faq_of


def limits(faq):
    return {tag: (intent.only_in, intent.until) for tag, intent in faq.intents.items()}


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json"])
def test_places_and_dates_survive_an_export(tmp_path, ending):
    asked = {"patterns": ["a question", "another"], "responses": ["An answer."]}
    faq = faq_of(
        {"tag": "a", **asked, "only_in": [-1001234567890, 123456789012345678], "until": "2027-03-31"},
        {"tag": "b", **asked, "only_in": ["-100", "staff room"], "until": "soon"},
        {"tag": "c", **asked},
    )
    write_faq(faq, tmp_path / f"faq.{ending}")
    back = read_faq(tmp_path / f"faq.{ending}")
    assert back.intents == faq.intents


def test_a_workbook_may_hold_them_as_a_number_and_a_date(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Question", "Answer", "Only in", "Valid until"])
    book.active.append(["Is there a sale?", "Yes.", -1001234567890, date(2027, 4, 5)])
    book.save(tmp_path / "faq.xlsx")
    assert limits(read_faq(tmp_path / "faq.xlsx")) == {"Is there a sale?": (("-1001234567890",), "2027-04-05")}


def test_rows_for_different_places_do_not_become_one_intent(tmp_path):
    answer = "They are in the pinned message at the top."
    (tmp_path / "faq.csv").write_text(f"question,answer,only_in\nRules?,{answer},-1\nPrices?,{answer},\n")
    assert limits(read_faq(tmp_path / "faq.csv")) == {"Rules?": (("-1",), ""), "Prices?": ((), "")}


def test_rows_of_one_intent_that_disagree_turn_it_off(tmp_path):
    (tmp_path / "faq.csv").write_text("intent,question,answer,only_in\nrules,Rules?,Be kind.,-1\nrules,,Be brief.,-2\n")
    assert not read_faq(tmp_path / "faq.csv").intents["rules"].in_force(date(2027, 1, 1))
