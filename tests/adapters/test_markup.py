import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.base import Reply
from adapters.discord import rendering as discord
from adapters.markup import Mark, escape, parse, plain
from adapters.telegram import rendering as telegram
from tests.fakes.botapi import units

PIECES = [*"*_~`\\[]()<>|#-@ \n", "**", "```", "https://a.org/", "word", "2", "한", "🙂", "@name"]
PIECES += [*"=+:!&\t", "\n\n", "    ", "1. ", "- ", "> ", "# ", "|-|", "&amp;", "](https://a.org)", "]: /a"]
markdown = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text()
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(
    ("written", "text", "marks"),
    [
        ("a **b** c", "a b c", [Mark("bold", 2, 3)]),
        ("**注意：**请看", "注意：请看", [Mark("bold", 0, 3)]),
        ("***both***", "both", [Mark("italic", 0, 4), Mark("bold", 0, 4)]),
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
        "[a](javascript:alert(1)) handlers[0](event)",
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
    shown = re.sub(r"\r\n?", "\n", text).replace("\0", "\ufffd")
    assert parse(escape(text)) == (shown, ())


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
    assert all(content.strip() and len(content) <= 2000 for content in discord.render(reply))
    for part in (part.fields() for part in telegram.render(reply)):
        assert len(part.get("entities", ())) <= 100
        assert part["text"].strip()
        assert len(part["text"]) <= 4096
        for entity in part.get("entities", ()):
            assert 0 <= entity["offset"] < entity["offset"] + entity["length"] <= units(part["text"])


@pytest.mark.parametrize(
    ("written", "on_telegram", "on_discord"),
    [
        ("# Setup\nRun it.\n\n#### More", "<b>Setup</b>\nRun it.\n\n<b>More</b>", "# Setup\nRun it.\n\n**More**"),
        ("Setup\n===\n\n***\nEnd", "<b>Setup</b>\n\n———\nEnd", "# Setup\n\n———\nEnd"),
        ("one\n  two\n\n\nthree", "one\n  two\n\n\nthree", "one\n  two\n\n\nthree"),
        ("* a\n    * b\n      c\nThanks", "• a\n  ◦ b\n    c\nThanks", "* a\n  - b\n    c\nThanks"),
        ("1. a\n1. b\n   - c\n\n7) d", "1. a\n2. b\n   ◦ c\n\n7) d", "1. a\n2. b\n   - c\n\n7) d"),
        ("> a\n>\n> > b\nmine", "<blockquote>a\n\n│ b</blockquote>\nmine", "> a\n> \n> │ b\nmine"),
        ("> [!NOTE]\n> Mind it", "<blockquote><b>Note</b>\nMind it</blockquote>", "> **Note**\n> Mind it"),
        ("1. Run:\n   ```sh\n   a\n     b\n   ```", "1. Run:\n<pre>a\n  b</pre>", "1. Run:\n```sh\na\n  b\n```"),
        ("Run:\n\n    a_*b*", "Run:\n\n<pre>a_*b*</pre>", "Run:\n\n```\na_*b*\n```"),
        ("Try ```py\nx = 1``` now", "Try \n<pre>x = 1</pre>\n now", "Try \n```py\nx = 1\n```\n now"),
        (
            "| Plan | 가격 |\n|---|--:|\n| **Pro** | 5 |",
            "<pre>Plan  가격\n----  ----\nPro   5</pre>",
            "```\nPlan  가격\n----  ----\nPro   5\n```",
        ),
        (
            "| Key | Does |\n|-|-|\n| `a` | one<br>two |\n| b | |",
            "<b>Key:</b> <code>a</code>\n<b>Does:</b> one\ntwo\n\n<b>Key:</b> b",
            "**Key:** `a`\n**Does:** one\ntwo\n\n**Key:** b",
        ),
        ("![menu](https://x.org/m.png)", '<a href="https://x.org/m.png">menu</a>', "[menu](https://x.org/m.png)"),
        (
            "[![CI](https://x.org/b.svg)][1]\n\n[1]: https://x.org",
            '<a href="https://x.org">CI</a>\n',
            "[CI](https://x.org)\n",
        ),
        ("[Setup](#setup), [us](mailto:a@x.org)", "Setup, us (a@x.org)", "Setup, us (a@x.org)"),
        ("__Note__: 2*3*4 &amp; <b>", "<b>Note</b>: 2*3*4 &amp; &lt;b&gt;", "**Note**: 2\\*3\\*4 \\& <b>"),
        ("<#5> <:a_:6> \\<#5> ||x||", "&lt;#5&gt; &lt;:a_:6&gt; &lt;#5&gt; ||x||", "<#5> <:a_:6> \\<#5> ||x||"),
        ("42.", "42.", "42."),
        ("#", "#", "#"),
    ],
)
def test_a_page_looks_as_well_as_each_platform_allows(written, on_telegram, on_discord):
    assert [html.replace(' rel="noreferrer"', "") for html in telegram.preview(written)] == [on_telegram]
    assert discord.render(Reply(written)) == [on_discord]


@seeded
@given(markdown, st.sampled_from([telegram, discord]))
def test_a_preview_holds_no_tags_but_its_own(written, platform):
    for html in platform.preview(f'<script>{written}[a](https://x.org/"onclick="b)'):
        assert not re.search(
            r'[<>"]', re.sub(r'</?(\w|pre|code|blockquote)( href="http[^"]*" rel="noreferrer")?>', "", html)
        )
