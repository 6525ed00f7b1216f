import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.markup import parse
from adapters.splitting import shorten, split_markdown, stretches
from tests.adapters.test_markup import markdown, seeded


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("First part here.\n\nNext. It goes on", ["First part here.\n\n", "Next. It goes on"]),
        ("One sentence here. And then another", ["One sentence here. ", "And then another"]),
        (
            "我们每天早上九点开门营业，欢迎光临。周日休息，节假日另行通知。",
            ["我们每天早上九点开门营业，欢迎光临。", "周日休息，节假日另行通知。"],
        ),
        ("Please do see [a b c](https://x.org)", ["Please do see ", "[a b c](https://x.org)"]),
        ("x" * 30, ["x" * 25, "x" * 5]),
        (" \n ", []),
    ],
)
def test_it_cuts_where_a_reader_would_pause(text, parts):
    assert split_markdown(text, 25) == parts


def test_a_long_code_block_is_code_in_every_part():
    lines = [f"x{number} = {number}" for number in range(60)]
    parts = [parse(part) for part in split_markdown("```py\n" + "\n".join(lines) + "\n```", 100)]
    assert [line for text, _ in parts for line in text.strip().splitlines()] == lines
    assert {(mark.kind, mark.detail) for _, (mark,) in parts} == {("pre", "py")}


@seeded
@given(markdown, st.integers(1, 40))
def test_parts_fit_and_only_blanks_are_lost(text, limit):
    parts = [text[start:end] for start, end in stretches(text, limit)]
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@seeded
@given(markdown, st.integers(50, 80))
def test_markdown_parts_fit_and_keep_every_word(text, limit):
    parts = split_markdown(text * 5, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join(parts).count("한") == 5 * text.count("한")


def test_a_label_is_shortened_only_if_it_must_be():
    assert [shorten("abcde", limit) for limit in (5, 4)] == ["abcde", "abc…"]
