import csv
import io
import zipfile
from datetime import date, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.faq.decoding import tidy_text
from nlp.formats import files, read_examples, read_pairs, workbooks
from tests.nlp.faq.samples import quick, texts

ROWS = [
    ("Open today, or not?", "hours"),
    ('a "gift"; wrapped\nplease', "gift"),
    ("Open today, or not?", "hours"),
    ("NA", "oos"),
]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "set.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


def workbook(rows, change=lambda sheet: None):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(as_csv([("text", "intent"), *ROWS], delimiter=separator) for separator in ",;\t|"),
        "```csv\n" + as_csv([("text", "intent"), *ROWS]) + "```\n",
        "sep=;\n" + as_csv([("Frage", "Absicht"), *ROWS], delimiter=";"),
        as_csv([("Our test set",), (), (" Text ", "LABEL", ""), *ROWS[:2], ("", ""), ("Text", "LABEL", ""), *ROWS[2:]]),
        as_csv([("", "intent", "Question ID", "question"), *((1, tag, 7, text) for text, tag in ROWS)]),
        as_csv([("text", "intent"), *ROWS], quoting=csv.QUOTE_ALL).replace('","', '" , "'),
        as_csv([("text", "intent"), *ROWS]).replace("\r\n", "\r"),
        pytest.param(workbook([("Test set",), (), (None, "질문", "의도"), *((None, *row) for row in ROWS)]), id="xlsx"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, content):
    assert read_examples(saved(content)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "환불 되나요 👍"),
        ("utf-16", "환불 되나요 👍"),
        ("cp949", "영업시간이 어떻게 되나요"),
        ("gb18030", "请问怎么申请退款"),
        ("cp1252", "Können Sie für 5 € liefern"),
        ("cp1250", "Proszę zadzwonić później"),
        ("cp1256", "متى تفتحون المتجر في الصباح"),
        ("cp1251", "Как вернуть товар"),
    ],
)
def test_excels_encodings_are_read_and_a_guess_is_told(saved, caplog, encoding, text):
    assert read_examples(saved(f"text;intent\r\n{text};a\r\n", encoding)) == [(text, "a")]
    assert ("is not Unicode, and was read as" in caplog.text) == (not encoding.startswith("utf"))


def test_an_apostrophe_before_a_sign_is_part_of_a_data_sets_text(saved):
    assert read_examples(saved("text,intent\n'@' is broken,keys\n")) == [("'@' is broken", "keys")]


def test_pairs_without_a_reply_are_passed_over(saved):
    assert read_pairs(saved("prompt,reply\nhi,hello\nanyone?,\nbye,see you\n")) == [("hi", "hello"), ("bye", "see you")]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (12.0, "General", "12"),
        (0.1 + 0.2, "General", "0.3"),
        (0.15, "0%", "15%"),
        (501, "00000", "00501"),
        (9.5, '"$"#,##0.00', "$9.50"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (date(2026, 3, 1), "yyyy-mm-dd", "2026-03-01"),
        (time(9, 30), "h:mm", "9:30"),
        (821012345678, "General", "821012345678"),
        (19.9, '"R$" #,##0.00', "R$ 19.90"),
        (14, '0 "days"', "14 days"),
        (1 / 3, "0%", "33%"),
        (1012345678, "000-0000-0000", "010-1234-5678"),
        (time(21), "h:mm AM/PM", "9:00 PM"),
        (timedelta(days=2), "[h]:mm", "48:00"),
        (date(2026, 3, 4), "dd.mm.yyyy", "04.03.2026"),
        (date(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
        (date(2026, 3, 4), "[$-407]d. mmmm yyyy", "2026-03-04"),
        (True, "General", "TRUE"),
    ],
)
def test_cells_that_excel_took_for_numbers_read_as_shown(saved, value, style, shown):
    data = workbook([("prompt", "reply"), ("x", value)], lambda sheet: setattr(sheet["B2"], "number_format", style))
    assert read_pairs(saved(data)) == [("x", shown)]


def test_a_merged_cell_belongs_to_each_of_its_rows(saved):
    data = workbook([("text", "intent"), ("a", "one"), ("b",), ("c", "two")], lambda sheet: sheet.merge_cells("B2:B3"))
    assert read_examples(saved(data)) == [("a", "one"), ("b", "one"), ("c", "two")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "set.csv is empty"),
        ("text,intent\n", "no rows under its header"),
        ("hello,greeting\n", "Start it with a row such as: text,intent"),
        ('text,intent\n"a\nb",x\nhi, there,greeting\n', "line 4 has more cells than the header"),
        ('text,intent\nhi,a\n"never closed,b\nbye,c\n', "line 3: a cell starts with a quote"),
        ("text,intent\nhi,a\nbye,\n", "line 3 has no intent"),
        ("text,intent,intent\nhi,a,b\n", 'two columns called "intent"'),
        ("text,intent,confidence,label\nhi,a,0.2,b\n", "line 1 heads a log"),
        (b"\xd0\xcf\x11\xe0 and so on", "old .xls workbook or has a password"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "not text"),
        pytest.param(workbook([("text", "intent")])[:900], "damaged", id="half a workbook"),
        ("text,intent\nschön,a\n".encode() + b"it\x92s,b\n", "line 2 is UTF-8, and line 3 is not"),
        (b"PK\x05\x06" + bytes(18), "not a workbook"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nothing\.csv"):
        read_examples(tmp_path / "nothing.csv")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1_000_000)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(1_000_001))
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_examples(saved(data.getvalue()))


@pytest.mark.parametrize("save_as", [as_csv, workbook])
def test_too_many_rows_are_refused(saved, monkeypatch, save_as):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_examples(saved(save_as([("text", "intent"), *ROWS])))


@quick
@given(st.lists(texts.map(lambda text: f"{text}."), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_text_is_read_as_it_was_written(saved, written, separator):
    content = as_csv([("text", "intent"), *((text, "tag") for text in written)], delimiter=separator)
    assert read_examples(saved(content, "utf-8-sig")) == [(tidy_text(text), "tag") for text in written]
