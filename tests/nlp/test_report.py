from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.archive import Manifest
from nlp.calibration import Guess
from nlp.faq.intents import Example
from nlp.report import render_report
from nlp.report.charts import curves, histogram
from nlp.report.matrix import Cell, matrices


class Page(HTMLParser):
    def __init__(self, outcomes, history=None, source="test.csv", caveats=()):
        super().__init__()
        self.elements, self.text = [], ""
        # Only the fields that the page reads.
        manifest = Manifest.model_construct(kind="cnn", history=history or {}, summary="Dense (None, 3)")
        self.feed(render_report(manifest, [example for example, _ in outcomes], outcomes, source, caveats=caveats))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, *(name for name, _ in attrs)))

    def handle_data(self, data):
        self.text += data


def taken(tag, guessed, text="some words"):
    return Example(text, tag), Guess(guessed, 0.9, "answer", True, ((guessed, 0.9),), 0.9)


def test_the_page_needs_nothing_else_and_its_labels_are_text():
    page = Page([taken("날씨", "날씨"), taken("天气", "날씨")], {"accuracy": [0.5, 1], "loss": [2, 1]})
    assert not {"script", "link", "img", "src", "href"} & {name for element in page.elements for name in element}
    for shown in ("날씨", "天气", "50.0%", "cnn: accuracy", "cnn: loss", "Dense (None, 3)"):
        assert shown in page.text


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", '" onclick="x', "</style><b>", "{{ 7 * 7 }} &amp;"])
def test_what_users_wrote_stays_text(text):
    page = Page([taken(text, "other", text), taken("other", text, text)], source=text)
    plain = "a" * len(text)
    assert page.elements == Page([taken(plain, "other", plain), taken("other", plain, plain)]).elements
    assert text in page.text


def test_the_caveats_and_the_weakest_intents_lead():
    outcomes = [taken("fine", "fine"), taken("half", "half"), taken("half", "oos"), taken("lost", "oos")]
    top = Page(outcomes, caveats=["Two rows are patterns."]).text.partition("Examples per intent")[0]
    assert top.index("Two rows are") < top.index("lost") < top.index("half") and "fine" not in top


def test_a_test_of_only_off_topic_messages_has_no_matrix():
    page = Page([taken("oos", "hours")])
    assert "Butts in" in page.text and "Confusion matrix" not in page.text


def test_the_matrix_has_true_intents_as_rows():
    assert matrices([taken("a", "a"), *[taken("a", "b")] * 3, taken("oos", "a")]) == {
        "All 2 intents": {"a": [Cell(0, "a", 1, 0.25), Cell(1, "b", 3, 0.75)], "b": []}
    }


def test_a_large_matrix_comes_with_a_close_up_of_the_worst_confusions():
    outcomes = [taken(f"t{n}", f"t{(n + 1) % 150}") for n in range(150)] + [taken("t140", "t77")] * 5
    close_up, whole = matrices(outcomes).values()
    assert (len(close_up), len(whole)) == (30, 150)
    assert list(close_up)[:2] == ["t140", "t77"]


@given(st.lists(st.integers(0, 5000), min_size=1))
def test_a_histogram_counts_every_message_inside_its_axes(lengths):
    chart = histogram(lengths)
    assert sum(bar.height for bar in chart.bars) * chart.y.end == pytest.approx(len(lengths))
    assert all(bar.left + bar.width <= 1.0001 and bar.height <= 1 for bar in chart.bars)


def test_curves_show_training_and_validation():
    chart = curves({"accuracy": [0.5, 1], "val_accuracy": [0.25, 0.5], "loss": [0, 0]})["accuracy"]
    assert chart.lines == {"training": [(0.5, 0.5), (1, 1)], "validation": [(0.5, 0.25), (1, 0.5)]}


def test_only_a_rare_essay_is_folded_into_the_last_bar():
    assert histogram([5, 6, 14]).x.end == 15
    assert histogram([5] * 300 + [900]).x.end == 6
