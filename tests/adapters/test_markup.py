import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.base import Reply
from adapters.discord import rendering as discord
from adapters.markup import Mark, escape, parse, plain
from adapters.telegram import rendering as telegram
from tests.fakes.botapi import units

PIECES = [*"*_~`\\[]()<>|#-@ \n", "**", "```", "https://a.org/", "word", "2", "한", "🙂", "@name"]
markdown = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text()
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    ("written", "text", "marks"),
    [
        ("a **b** c", "a b c", [Mark("bold", 2, 3)]),
        ("**注意：**请看", "注意：请看", [Mark("bold", 0, 3)]),
        ("***both***", "both", [Mark("bold", 0, 4), Mark("italic", 0, 4)]),
        ("_a_ ~~b~~", "a b", [Mark("italic", 0, 1), Mark("strikethrough", 2, 3)]),
        ("`**a**`", "**a**", [Mark("code", 0, 5)]),
        ("```py\nx = 1\n```", "x = 1", [Mark("pre", 0, 5, "py")]),
        ("[**a**](https://x.org/a_(b))", "a", [Mark("link", 0, 1, "https://x.org/a_(b)"), Mark("bold", 0, 1)]),
        (r"\*a\*", "*a*", []),
    ],
)
def test_markup_is_read(written, text, marks):
    assert parse(written) == (text, tuple(marks))


@pytest.mark.parametrize(
    "written",
    [
        "2*3*4 and 2**3**4",
        "snake_case_name and __init__.py",
        "* one\n* two\n  - three",
        "https://x.org/_a_/b_c",
        "[a](javascript:alert(1)) [b](tg://user?id=1)",
        "**unclosed `too",
    ],
)
def test_what_only_looks_like_markup_stays(written):
    assert parse(written) == (written, ())


def test_plain_text_spells_links_out():
    assert plain("**See** [the rules](https://x.org)") == "See the rules (https://x.org)"


@seeded
@given(markdown)
def test_escaped_text_shows_exactly_as_written(text):
    assert parse(escape(text)) == (text, ())


@seeded
@given(markdown, st.booleans())
def test_marks_lie_within_the_text_and_nest(written, spell_links):
    text, marks = parse(written, spell_links=spell_links)
    assert all(0 <= mark.start < mark.end <= len(text) for mark in marks)
    assert not [(a, b) for a in marks for b in marks if a.start < b.start < a.end < b.end]


@seeded
@given(markdown, st.sampled_from([1, 150]))
def test_any_reply_fits_both_platforms(written, times):
    reply = Reply(written * times)
    assert all(body["content"].strip() and len(body["content"]) <= 2000 for body in discord.render(reply))
    for part in telegram.render(reply):
        assert part["text"].strip()
        assert len(part["text"]) <= 4096
        for entity in part.get("entities", ()):
            assert 0 <= entity["offset"] < entity["offset"] + entity["length"] <= units(part["text"])
