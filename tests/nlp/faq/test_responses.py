import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.faq.responses import render, verbatim
from tests.nlp.faq.samples import quick, strings_of


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<b>Note: </b>be <I>kind</I>", "**Note:** be *kind*"),
        (
            'See <a target="_blank" href="https://example.org/?a=1&copy=2">this</a>',
            "See [this](https://example.org/?a=1&copy=2)",
        ),
        ("<a href='www.example.org/a (b)'>here", "[here](https://www.example.org/a%20%28b%29)"),
        ("one<br>two<br/> three", "one\ntwo\nthree"),
        ("<p>one</p><p>two</p>", "one\n\ntwo"),
        ("Steps:<ol><li>Open</li><li>Save</li></ol>Done", "Steps:\n\n1. Open\n2. Save\n\nDone"),
        ("<ul><li>a<ul><li>b</li></ul></li></ul>", "- a\n  - b"),
        ("Type <code>a &lt; b</code>", "Type `a < b`"),
        ("Fish &amp; chips &#42;", "Fish & chips \\*"),
    ],
)
def test_html_becomes_markdown(html, markdown):
    assert render(html, {}) == markdown


@pytest.mark.parametrize(
    "text",
    [
        "Type /ban <username>",
        "a < b > c",
        "Send <code> to us",
        "`<b>x</b>`",
        "R&D",
        "{",
        "}{",
        "{} {0} {other}",
        '{"a": 1}',
        "{name.__class__} {name!r} {name[0]}",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert render(text, {"name": "Mina"}) == text


def test_a_value_is_not_read_as_html_or_as_another_placeholder():
    assert render("<b>{name}</b> {secret}", {"name": "<i>{secret}</i>", "secret": "7"}) == "**<i>{secret}</i>** 7"


def test_a_backslash_cannot_undo_a_values_escape():
    assert render(r"C:\{name}\{other}", {"name": r"\*x"}) == r"C:\\\*x\{other}"


def test_a_value_cannot_leave_its_address_or_its_code():
    assert (
        render("[Go](https://example.org/?q={q})", {"q": r"a\_b) &c"}) == "[Go](https://example.org/?q=a_b%29%20%26c)"
    )
    assert render("Run `{q}`", {"q": r"a\_b\`c"}) == "Run `a_bˋc`"


@pytest.mark.parametrize(
    ("response", "value", "reply"),
    [
        ("{x}로 갑니다", "부산", "부산으로 갑니다"),
        ("{x}은 없어요", "사과", "사과는 없어요"),
        ("{x}로그", "앱", "앱로그"),
    ],
)
def test_a_korean_particle_follows_the_value(response, value, reply):
    assert render(response, {"x": value}) == reply


@quick
@given(st.text(st.characters(exclude_characters="<&")))
def test_a_response_without_html_or_values_is_sent_as_written(text):
    assert render(text, {}) == text


@quick
@given(
    st.lists(
        st.sampled_from(["<b>", "</b>", "<ul>", "</ul>", "<li>", "<pre>", "</pre>", "<a href=x>", "</a>", "`", "W"])
    )
)
def test_no_tangle_of_tags_loses_a_word(pieces):
    assert render("".join(pieces), {}).count("W") == pieces.count("W")


@quick
@given(strings_of(["{name}", "{", "}", "`", "\\", "https://", "](", ")", " ", "<b>"]))
def test_every_placeholder_is_filled_wherever_it_stands(response):
    assert render(response, {"name": "Mina"}).count("Mina") == response.count("{name}") - response.count("{{name}}")


@pytest.mark.parametrize(
    "code",
    [
        '`f"Hello {name}"`',
        "`` ` {name} {{name}} ``",
        '```python\nprint(f"{name}")\n```',
        "~~~\n{name}\n~~~",
        "````\n```\n{name}\n```\n````",
        "```\n{name} in a block that is never closed",
        "Run:\n\n    echo {name}",
        "- Run:\n  > ```\n  > {name}\n  > ```",
    ],
)
def test_the_askers_name_is_not_filled_in_code(code):
    assert render(f"Hi {{name}}.\n\n{code}", {}, "Mina") == f"Hi Mina.\n\n{code}"


def test_a_stray_backtick_makes_no_code():
    assert render("The ` key.\n\n{name}, the ` key.", {}, "Mina") == "The ` key.\n\nMina, the ` key."


def test_an_intents_own_values_are_filled_in_code():
    assert render("<code>{city} {name} {x}</code>", {"city": "Seoul"}, "Mina") == "`Seoul {name} {x}`"
    assert render("`{name}`", {"name": "a slot"}, "Mina") == "`a slot`"


def test_doubled_braces_show_a_placeholder_itself():
    assert render("{{name}} {{city}} `{{city}}` {{x}}", {"city": "Seoul"}, "Mina") == "{name} {city} `{city}` {{x}}"


@quick
@given(strings_of(["{name}", "{", "}", "`", "```", "\n", "    ", "\\", "https://", "](", ")", " ", "a"]))
def test_an_imported_pages_braces_are_never_filled(markdown):
    assert render(verbatim(markdown), {}, "Mina") == markdown
