"""A sheet is read as its author sees it, or the doubt is named."""

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from nlp import InputError
from nlp.formats import read_faq, write_faq
from nlp.formats.columns import ColumnChoice
from nlp.formats.spreadsheet import SheetOptions
from tests.nlp.faq.samples import faq_of

HEADER = ("Question", "Answer")
DOGS, CATS = ("Dogs?", "On a lead."), ("Cats?", "In a box.")


@pytest.fixture
def read(tmp_path):
    def read(*rows, change=lambda sheet: None, has_header=True, show=lambda layout: None, **names):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        change(book.active)
        book.save(tmp_path / "faq.xlsx")
        return read_faq(tmp_path / "faq.xlsx", sheets=SheetOptions(ColumnChoice(names, has_header), show))

    return read


def answers(faq):
    return {text: " | ".join(intent.responses_in([])) for intent in faq.intents.values() for text in intent.patterns}


@pytest.mark.parametrize(
    "other",
    [
        *("Answer (old)", "Old answer", "Response (internal only)", "Answer by", "Reply to", "Answer date", "Answer 2"),
        *("Answer 2019", "Antwort (alt)", "답변(내부용)", "答案（旧）", "Question #", "Question (asked by)", "Output"),
    ],
)
def test_a_column_beside_the_answer_is_left_out_and_named(read, other):
    faq = read((other, *HEADER), ("secret", *DOGS))
    assert "secret" not in repr(faq.intents)
    assert faq.warnings == (f'Columns left out: "{other}".',)


@pytest.mark.parametrize("other", ["Answer", "Response", "Revised answer", "Answer (new)"])
def test_two_columns_that_may_be_the_answer_are_refused_until_one_is_named(read, other):
    rows = (*HEADER, other), (*DOGS, "No dogs.")
    with pytest.raises(InputError, match=r"several columns .*B: Answer"):
        read(*rows)
    assert answers(read(*rows, answer=["C"])) == {"Dogs?": "No dogs."}


@pytest.mark.parametrize("other", ["답변", "Korean answer", "답변(한국어)", "Answer in Korean"])
def test_a_column_in_another_language_is_a_translation(read, other):
    dogs = read((*HEADER, other), (*DOGS, "목줄을 하세요.")).intents["Dogs?"]
    assert (dogs.responses_in(["en"]), dogs.responses_in(["ko"])) == (("On a lead.",), ("목줄을 하세요.",))


@pytest.mark.parametrize("header", [("Member question", "Our reply"), ("FAQ", "Answer (required)")])
def test_wordy_headings_are_read(read, header):
    assert answers(read(header, DOGS)) == dict([DOGS])


@pytest.mark.parametrize("heading", ["Internal answer", "Answer (draft)", "Answer (do not publish)", "Answer date"])
def test_a_column_that_is_not_for_members_is_not_taken_for_want_of_another(read, heading):
    with pytest.raises(InputError, match="no row that names the columns"):
        read(("Question", heading), DOGS)


def test_any_sheet_is_read_by_naming_its_columns(read):
    rows = ("Our pets",), ("They ask", "Note", "We say"), ("Dogs?", "x", "On a lead.")
    with pytest.raises(InputError, match='"A: They ask", "B: Note", "C: We say"'):
        read(*rows)
    layouts = []
    assert answers(read(*rows, question=["they ask"], answer=["We say"], show=layouts.append)) == dict([DOGS])
    assert [(role, column.heading, cell) for role, column, cell in layouts[0].taken] == [
        ("question", "They ask", "Dogs?"),
        ("answer", "We say", "On a lead."),
    ]
    assert answers(read(*rows, question=["A"], answer=["C"])) == dict([DOGS])
    assert answers(read(DOGS, CATS, question=["A"], answer=["B"])) == dict([DOGS, CATS])
    assert answers(read(("dogs", "Yes"), question=["A"], answer=["B"], has_header=False)) == {"dogs": "Yes"}
    with pytest.raises(InputError, match="no row with the columns that you named"):
        read(*rows, question=["They ask"], answer=["We said"])


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True),
        lambda sheet: setattr(sheet.row_dimensions[3], "height", 0.5),
        lambda sheet: sheet.row_dimensions.group(3, 4, hidden=True),
        lambda sheet: setattr(sheet["A3"], "font", Font(strike=True)),
        lambda sheet: setattr(sheet["A3"], "font", Font(color="FFFFFF")),
        lambda sheet: setattr(sheet["A3"], "number_format", ";;;"),
        lambda sheet: (sheet.cell(1, 3, "Status"), sheet.cell(3, 3, "Draft")),
    ],
)
def test_no_part_of_a_withdrawn_entry_is_imported_or_joins_its_neighbour(read, change):
    faq = read(HEADER, DOGS, ("Sale?", "Code 1"), (None, "Code 2"), CATS, change=change)
    assert answers(faq) == dict([DOGS, CATS])
    assert "left out" in faq.warnings[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda sheet: sheet.column_dimensions.group("B", "C", hidden=True),
        lambda sheet: [setattr(sheet.column_dimensions[letter], "width", 0.1) for letter in "BC"],
    ],
)
def test_hidden_columns_are_left_out_and_counted(read, change):
    faq = read(("Question", "Answer", "Answer (ko)", "Answer"), ("Dogs?", "x", "y", "On a lead."), change=change)
    assert faq.intents["Dogs?"].responses == {"": ("On a lead.",)}
    assert faq.warnings == ('In sheet "Sheet", 2 hidden columns are left out: "B", "C".',)


def test_an_export_keeps_its_settings_when_their_column_is_hidden(tmp_path):
    faq = faq_of({"tag": "dogs", "title": "Pets", "patterns": ["dogs", "puppies"], "responses": ["Yes", "Sure"]})
    write_faq(faq, path := tmp_path / "faq.xlsx")
    book = openpyxl.load_workbook(path)
    book.active.column_dimensions["E"].hidden = True
    book.save(path)
    assert read_faq(path).intents == faq.intents


def test_struck_out_words_and_comments_stay_out_of_an_answer(read):
    def change(sheet):
        sheet["B2"] = CellRichText("On a ", TextBlock(InlineFont(strike=True), "chain"), " lead.")
        sheet["B2"].comment = Comment("ask the boss", "Mina")

    assert answers(read(HEADER, DOGS, change=change)) == dict([DOGS])


def test_links_keep_their_address(read):
    def change(sheet):
        sheet["A2"].hyperlink = sheet["B2"].hyperlink = "https://example.org/a (b)"
        sheet["B4"].hyperlink = "C:\\rules.docx"

    faq = read(HEADER, DOGS, ("Form?", '=HYPERLINK(C3,"Here")', "https://example.org/f"), CATS, change=change)
    assert answers(faq) == {
        "Dogs?": "[On a lead.](https://example.org/a%20%28b%29)",
        "Form?": "[Here](https://example.org/f)",
        "Cats?": "In a box.",
    }
    assert "Sheet!B4" in faq.warnings[0]


def test_merged_cells_join_questions_or_the_lines_of_an_answer(read):
    def change(sheet):
        for area in ("A2:B2", "B3:B4", "A5:A6"):
            sheet.merge_cells(area)

    faq = read(HEADER, ("Any pets?",), DOGS, ("Puppies?",), ("Join?", "1. Ask."), (None, "2. Pay."), change=change)
    assert answers(faq) == {"Dogs?": "On a lead.", "Puppies?": "On a lead.", "Join?": "1. Ask.\n2. Pay."}
    assert len(faq.intents) == 2


def test_an_answer_goes_on_over_rows_but_not_past_a_gap_or_a_heading(read):
    faq = read(HEADER, DOGS, (None, "Always."), (), (None, "Note"), CATS, ("Shop",), (None, "Intro"))
    assert answers(faq) == {"Dogs?": "On a lead.\nAlways.", "Cats?": "In a box."}


@pytest.mark.parametrize("heading", ["Tag", "Category", "Label"])
def test_a_category_gives_no_question_its_neighbours_answer(read, heading):
    faq = read((*HEADER, heading), (*DOGS, "pets"), (*CATS, "pets"), ("Tea?", "Free.", "bar"), ("Gin?", None, "bar"))
    assert answers(faq) == dict([DOGS, CATS, ("Tea?", "Free."), ("Gin?", "")])


def test_several_answers_under_an_intent_are_variations_and_the_doubt_is_named(read):
    rows = (*HEADER, "Intent"), (*DOGS, "pets"), (*CATS, "pets")
    assert list(read(*rows).intents) == ["pets"]
    assert "--intent-column none" in read(*rows).warnings[0]
    assert answers(read(*rows, intent=["none"])) == dict([DOGS, CATS])


def test_a_second_table_may_have_its_columns_in_another_order(read):
    assert answers(read(HEADER, DOGS, (), HEADER[::-1], CATS[::-1])) == dict([DOGS, CATS])


def test_a_sheet_that_is_called_old_is_left_out(read):
    def change(sheet):
        old = sheet.parent.create_sheet("Old FAQ 2021")
        old.append(HEADER)
        old.append(CATS)

    assert answers(read(HEADER, DOGS, change=change)) == dict([DOGS])


def test_a_format_on_the_sheets_last_row_is_no_content(read):
    faq = read(HEADER, DOGS, change=lambda sheet: setattr(sheet["XFD1048576"], "font", Font(bold=True)))
    assert answers(faq) == dict([DOGS])
