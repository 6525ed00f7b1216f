import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings

from nlp import InputError
from nlp.formats import read_faq, write_faq, write_records
from tests.nlp.faq.samples import faq_of, faqs, quick

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1+1"]


@pytest.fixture
def sheet(tmp_path):
    def read(text):
        (tmp_path / "faq.csv").write_text(text, encoding="utf-8")
        return read_faq(tmp_path / "faq.csv")

    return read


def contents(faq):
    return {tag: (list(intent.patterns), list(intent.responses_in([]))) for tag, intent in faq.intents.items()}


@pytest.mark.parametrize(
    "text",
    [
        "intent,question,answer\nhours,when,Nine\nprice,cost,Free\nhours,open,Nine\n",
        "Tag;Patterns;Responses\nhours;when|open;Nine\nprice;cost;Free\n",
        'intent,questions,answer\nhours,"when\nopen",Nine\nprice,cost,Free\n',
        "intent,Question 1,Question 2,Answer\nhours,when,open,Nine\nprice,cost,,Free\n",
        "의도,질문,답변\nhours,when,Nine\n,open,\nprice,cost,Free\n",
        "intent,question,answer\nhours,,\n,when,\n,open,\n,,Nine\nprice,cost,Free\n",
        "Catégorie\tQuestion\tRéponse\nhours\twhen\tNine\nhours\topen\tNine\nprice\tcost\tFree\n",
    ],
)
def test_the_usual_layouts_give_the_same_faq(sheet, text):
    faq = sheet(text)
    assert contents(faq) == {"hours": (["when", "open"], ["Nine"]), "price": (["cost"], ["Free"])}
    assert faq.warnings == ()


def test_questions_with_the_same_answer_become_one_intent_unless_it_could_answer_anything(sheet):
    nine = "We open at nine every day."
    assert contents(sheet(f"Q,A\nWhen?,{nine}\nFree?,Yes.\nOpen?,{nine}\nDogs?,Yes.\nWhere?,\n")) == {
        "When?": (["When?", "Open?"], [nine]),
        "Free?": (["Free?"], ["Yes."]),
        "Dogs?": (["Dogs?"], ["Yes."]),
        "Where?": (["Where?"], []),
    }


def test_long_questions_that_start_alike_stay_apart(sheet):
    tags = list(sheet(f"question,answer\n{'very ' * 20}old?,Yes\n{'very ' * 20}new?,No\n").intents)
    assert len(tags) == 2
    assert max(map(len, tags)) <= 60


def test_a_category_over_several_answers_does_not_mix_them(sheet):
    faq = sheet("No.,Category,Question,Answer\n1,Shop,When?,Nine\n2,Shop,Cost?,Free\n")
    assert contents(faq) == {"When?": (["When?"], ["Nine"]), "Cost?": (["Cost?"], ["Free"])}
    assert faq.warnings == ('Columns left out: "No.", "Category".',)


def test_a_column_without_a_heading_is_not_lost_in_silence(sheet):
    assert sheet("question,answer,\nWhen?,Nine, or ten\n").warnings == ('Columns left out: "column C".',)


def test_a_forgotten_intent_never_borrows_the_one_above(sheet):
    faq = sheet("question,intent,answer\nwhen,hours,Nine\nopen,hours,\nwhere,,\ncost,,Free\n")
    assert contents(faq) == {"hours": (["when", "open"], ["Nine"]), "cost": (["cost"], ["Free"])}
    assert "faq.csv, line 4" in faq.warnings[0]


def test_a_data_sets_texts_are_not_split(sheet):
    assert contents(sheet('text,intent\n"a|b\nc",x\njoke,oos\n')) == {"x": (["a|b\nc"], []), "oos": (["joke"], [])}


@pytest.mark.parametrize(
    "text",
    [
        "intent,question_en,question_ko,Answer (English),answer_ko\nhours,when,언제,Nine,아홉 시\n",
        "intent,question,answer,language\nhours,when,Nine,EN\nhours,언제,아홉 시,한국어\n",
    ],
)
def test_answers_keep_their_language(sheet, text):
    hours = sheet(text).intents["hours"]
    assert (hours.patterns, hours.responses) == (("when", "언제"), {"en": ("Nine",), "ko": ("아홉 시",)})


def test_every_visible_sheet_is_read_and_the_others_are_named(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Fill in the other sheets."])
    for title in ("Shop", "Club", "Old"):
        for row in (["question", "answer"], [f"{title}?", f"{title}!"]):
            (book[title] if title in book else book.create_sheet(title)).append(row)
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "faq.xlsx")
    faq = read_faq(tmp_path / "faq.xlsx")
    assert list(faq.intents) == ["Shop?", "Club?"]
    assert faq.warnings == (
        'Sheet "Sheet" is left out: no row names its columns.',
        'Sheet "Old" is left out: it is hidden.',
    )


@pytest.mark.parametrize("suffix", ["json", "csv", "tsv", "xlsx"])
@settings(quick, max_examples=20)
@given(faq=faqs)
def test_an_export_imports_back_without_loss(tmp_path, suffix, faq):
    write_faq(faq, tmp_path / f"faq.{suffix}")
    assert replace(read_faq(tmp_path / f"faq.{suffix}"), warnings=()) == replace(faq, warnings=())


def test_entities_longer_than_a_cell_survive_xlsx(tmp_path):
    cities = [f"a b c {number}" for number in range(5000)]
    faq = faq_of({"tag": "go", "patterns": ["to {city}"], "responses": ["'=ok"]}, entities={"city": cities})
    write_faq(faq, tmp_path / "faq.xlsx")
    assert read_faq(tmp_path / "faq.xlsx") == faq


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (path := tmp_path / "faq.xlsx").write_text("old")
    with pytest.raises(InputError, match="longer than an Excel cell"):
        write_faq(faq_of({"tag": "a", "patterns": ["x" * 40_000]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_no_cell_of_a_csv_can_become_a_formula(tmp_path):
    assert write_records(({"id": -1, "text": text} for text in FORMULAS), tmp_path / "log.csv") == len(FORMULAS)
    with (tmp_path / "log.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["id", "text"], *(["-1", f"'{text}"] for text in FORMULAS[:-1]), ["-1", "a;'=1+1"]]


def test_no_cell_of_a_workbook_is_a_formula(tmp_path):
    write_faq(faq_of({"tag": "=A1", "patterns": FORMULAS, "responses": FORMULAS}), tmp_path / "faq.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "faq.xlsx").active for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert "=1+1" in [cell.value for cell in cells]


def test_json_lines_keep_texts_as_they_are(tmp_path):
    records = [{"text": "=1+1\n안녕", "label": None}, {"text": "b", "label": "x"}]
    assert write_records(records, tmp_path / "log.jsonl") == 2
    assert [json.loads(line) for line in (tmp_path / "log.jsonl").read_bytes().splitlines()] == records
