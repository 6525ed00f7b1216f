import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.base import Reply
from adapters.discord.rendering import render
from adapters.markup import parse
from adapters.splitting import shorten, stretches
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
        ("x" * 30, ["x" * 25, "x" * 5]),
        (" \n ", []),
    ],
)
def test_it_cuts_where_a_reader_would_pause(text, parts):
    assert [text[start:end] for start, end in stretches(text, 25)] == parts


def test_a_link_is_not_cut():
    assert render(Reply("word " * 398 + "[a b c](https://x.org)"))[1] == "[a b c](https://x.org)"


def test_a_long_code_block_is_code_in_every_part():
    lines = [f"x{number} = {number}" for number in range(600)]
    parts = [parse(part) for part in render(Reply("```py\n" + "\n".join(lines) + "\n```"))]
    assert [line for text, _ in parts for line in text.strip().splitlines()] == lines
    assert {(mark.kind, mark.detail) for _, (mark,) in parts} == {("pre", "py")}


@seeded
@given(markdown, st.integers(1, 40))
def test_parts_fit_and_only_blanks_are_lost(text, limit):
    parts = [text[start:end] for start, end in stretches(text, limit)]
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_label_is_shortened_only_if_it_must_be():
    assert [shorten("abcde", limit) for limit in (5, 4)] == ["abcde", "abc…"]
