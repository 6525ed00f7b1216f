import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.faq.reading import MAX_RESPONSE_LENGTH
from nlp.faq.responses import render
from nlp.formats.pages.faq import read_page
from nlp.formats.pages.sections import read_markdown
from tests.nlp.faq.samples import quick, strings_of

Q1, A1, Q2, A2 = "How do I pay?", "By card.", "Can I leave?", "At any time."
BOTH = {Q1: A1, Q2: A2}


def entries(text, name="page.md", address=""):
    """Each title with the answer as it is sent."""
    faq = read_page(text, name, address, is_html=name.endswith(".html"))
    return {i.title_in([]): render(i.responses_in([])[0], {}, "Mina") for i in faq.intents.values()}


def each(layout):
    return "".join(
        layout.replace("$Q", question).replace("$A", answer).replace("$N", str(number))
        for number, (question, answer) in enumerate(BOTH.items(), 1)
    )


def site(content, head=""):
    return (
        f"<!DOCTYPE html><html><head><title>Help</title>{head}</head><body><header><a href='/'>Home</a></header>"
        f"<nav><h2>Where to?</h2><a href='/shop'>Shop</a></nav>{content}"
        "<div class='sidebar'><h3>Who are we?</h3>Us.</div><footer><h2>Why us?</h2>© Us</footer></body></html>"
    )


@pytest.mark.parametrize(
    "layout",
    [
        "## $Q\n$A\n",
        "$Q\n---\n\n$A\n\n",
        "### $N. $Q {#q$N}\n\n$A\n\n[Back to top](#faq)\n\n---\n\n",
        '<h3 name="q$N">\n$Q\n</h3>\n\n$A\n\n',
        '<a name="q$N"></a>\n## $Q [¶](#q$N)\n\n$A\n\n',
        "## Part $N\n\nAbout this part.\n\n### $Q\n\n$A\n\n",
        "## Q$N: $Q\n\n**A:** $A\n\n",
        "**$Q**\n\n$A\n\n",
        "**$Q**\n$A\n",
        "**$Q** $A\n\n",
        "**Billing**\n\n**$Q**  \n$A\n\n",
        "- **$Q**\n\n  $A\n",
        "$N. **$Q**\n   $A\n",
        "Q: $Q\nA: $A\n",
        "Q$N. $Q A$N. $A\n\n",
        "**Q:** $Q\n\n**A:** $A\n\n",
        "**Q: $Q**\n$A\n\n",
        "__Question__: $Q\n\n__Answer__: $A\n\n",
        "> Q: $Q\n\nA: $A\n\n",
        "- Q: $Q\n- A: $A\n",
        "* Q: $Q\n  * A: $A\n",
        "问：$Q\n答：$A\n\n",
        "**问：**$Q\n\n**答：**$A\n\n",
        "질문: $Q\n답변: $A\n\n",
        "[질문] $Q\n\n[답변] $A\n\n",
        "$Q\n: $A\n\n",
        "<details>\n<summary><b>$Q</b></summary>\n$A\n</details>\n\n",
        "<details><summary>$Q</summary>\n\n$A\n\n</details>\n\nAn aside.\n\n",
        '??? question "$Q"\n\n    $A\n\n',
        "::: details $Q\n$A\n:::\n\nAn aside.\n\n",
        '<Accordion title="$Q">\n  $A\n</Accordion>\n',
    ],
)
def test_a_markdown_page_in_any_usual_layout(layout):
    contents = each("- [$Q](#q$N)\n")
    assert (
        entries(f"---\ntitle: Help\n---\n# Help\n\nWelcome.\n\n## Contents\n\n{contents}\n# Us\n\n{each(layout)}")
        == BOTH
    )


@pytest.mark.parametrize(
    "layout",
    [
        "<h2>$Q</h2><p>$A",
        '<section><h2>$N.$N. $Q<a class="headerlink" href="#q">¶</a></h2><p>$A</p></section>',
        '<h2 class="anchor" id="q">$Q<a href="#q" class="hash-link">\u200b</a></h2><p>$A</p>',
        '<div class="markdown-heading"><h3>$Q</h3><a class="anchor" href="#q"><svg></svg></a></div><p>$A</p>',
        '<h3><a href="#q$N">$Q</a></h3><p>$A</p>',
        "<details><summary><h3>$Q</h3></summary><p>$A</p></details><p>Buy now</p>",
        "<dl><dt>$Q<dd>$A</dl>",
        "<p><strong>$Q</strong><br>\n$A</p>",
        "<p><b>Q.</b>&nbsp;$Q<br><b>A.</b>&nbsp;$A</p>",
        "<ul><li><h4>$Q</h4><p>$A</p></li></ul>",
        "<table><tr><td>$Q</td><td>$A</td></tr></table>",
        '<div class="accordion-item"><h2 class="accordion-header"><button aria-expanded="false">$Q</button></h2>'
        "<div hidden>$A</div></div><p>Buy now</p>",
        '<div><div class="elementor-tab-title"><span class="elementor-accordion-icon">+</span>'
        '<a class="elementor-accordion-title">$Q</a></div><div class="elementor-tab-content">$A</div></div>',
        '<div class="schema-faq-section"><strong class="schema-faq-question">$Q</strong><p>$A</p></div>',
        '<table><tr class="question"><td>$N.</td><td>$Q</td></tr><tr><td></td><td><p>$A</p></td></tr></table>',
        '<button class="accordion">$Q</button><div class="panel"><p>$A</p></div>',
        '<div><div class="faq-question"><span>$Q</span><span>+</span></div><div class="faq-answer">$A</div></div>',
        '<div itemscope itemtype="https://schema.org/Question"><span itemprop="name">$Q</span>'
        '<div itemprop="acceptedAnswer" itemscope><p itemprop="text">$A</div></div>',
    ],
)
def test_an_html_page_in_any_usual_layout(layout):
    assert entries(site(f"<h1>Help</h1>{each(layout)}"), "page.html") == BOTH


def test_json_ld_gives_what_a_script_would_show():
    questions = [
        {"@type": "Question", "name": Q1, "acceptedAnswer": {"text": '<p>By <a href="/card">card</a>.</p>'}},
        {"@type": ["Question"], "name": "Q&amp;A?", "acceptedAnswer": [{"text": "Type /ask <words>\nand wait."}]},
    ]
    script = json.dumps({"@graph": [{"@type": "FAQPage", "mainEntity": questions}]})
    head = f'<link rel="canonical" href="https://a.example/faq"><script type="application/ld+json">{script}</script>'
    assert entries(site(f"<h2>{Q2}</h2>{A2}<h2>Our plans</h2>Three.", head), "page.html") == {
        Q1: "By [card](https://a.example/card).",
        "Q&A?": "Type /ask <words>\nand wait.",
        Q2: A2,
    }


def test_problems_are_questions_and_subheadings_stay_in_their_answer():
    page = (
        "# FAQ\n## Setup\n### How do I install it?\nPick one.\n#### Windows\nRun it.\n"
        "#### What about Linux?\nBuild it.\n"
        "## Errors\n### Disk full\n#### Cause\nLogs.\n### It crashes at start\n"
        "**Why?**\n\nOld drivers.\n## License\nMIT\n"
    )
    assert entries(page) == {
        "How do I install it?": "Pick one.\n\n**Windows**\n\nRun it.\n\n**What about Linux?**\n\nBuild it.",
        "Disk full": "**Cause**\n\nLogs.",
        "It crashes at start": "**Why?**\n\nOld drivers.",
    }
    assert '"License"' in read_page(page, "faq.md").warnings[0]


@pytest.mark.parametrize(
    ("page", "titles"),
    [
        (f"# How can we help?\nRead on.\n{each('## $Q' + chr(10) + '$A' + chr(10))}", [Q1, Q2]),
        (
            "# App\n## Install\n### From source\nMake.\n## FAQ\n### Why?\nSo.\n### No sound\nUnmute.\n",
            ["Why?", "No sound"],
        ),
        ("# Troubleshooting\n## No sound\nUnmute.\n## Black screen\nWait.\n", ["No sound", "Black screen"]),
        (
            "# 자주 묻는 질문\n## 결제\n### 환불이 되나요\n네.\n### 로그인 오류\n다시 하세요.\n",
            ["환불이 되나요", "로그인 오류"],
        ),
        ("# 帮助\n## 一、如何退款\n联系我们。\n## 2、无法登录\n重试。\n", ["如何退款", "无法登录"]),
        ("## Mac\n### Is it free?\nYes.\n## PC\n### Is it free?\nNo.\n", ["Mac: Is it free?", "PC: Is it free?"]),
        ("## 2.0 is out, why?\nTime.\n## 404 on `a_*`?\nGone.\n", ["2.0 is out, why?", "404 on a_*?"]),
        (
            "**Why?**\n\nSo.\n\n**Note**\n\nMind.\n\n**The app crashes at start**\n\nWait.",
            ["Why?", "The app crashes at start"],
        ),
        ("## What is it?\nA bot.\n### Why?\nSo.\n### How?\nThus.", ["What is it?", "Why?", "How?"]),
        ("## Why?\nDrop the <script> tag.\n## How?\nUp to `</script>`.", ["Why?", "How?"]),
        ("## Why?\nSo.\n## How?\n## Why?\nSo.\n", ["Why?"]),
    ],
)
def test_which_headings_are_entries(page, titles):
    assert list(entries(page)) == titles


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("```sh\n# Why?\nQ: no\n\n  a &amp; <b>x</b> {name}\n```", None),
        ("1. Open\n\n   - *this*\n2. Run\n\n   ```\n   # go\n   ```", None),
        ("Hi {name}, {{name}}, {other} and `{name}`", None),
        ("Type /ban <user> or <input>, in C:\\Users\\my_name, a < b, R&D", None),
        ("Write &lt;b&gt;x&lt;/b&gt; or &amp;amp;", "Write <b>x</b> or &amp;"),
        ("<https://a.example/a_b>에서 [a.md](a.md)", None),
        ("A. Red\n\nB. Blue", None),
        ("One line\nwrapped.  \nNext", "One line wrapped.\nNext"),
        ("第一行\n第二行，**注意：**请看", "第一行第二行，**注意：**请看"),
        ("Run\n\n    # it", "Run\n\n```\n# it\n```"),
        ("See [it][1].\n\n## Next?\nNo.\n\n[1]: https://a.example/b_(c) 'T'", "See [it](https://a.example/b_%28c%29)."),
        (
            "[Mail](mailto:a@b.example) ![Map](https://a.example/m.png)",
            "Mail (a@b.example) [Map](https://a.example/m.png)",
        ),
        (":::tip\nSave.\n:::", "**Tip**\n\nSave."),
        ("!!! warning\n    Save.", "**Warning**\n\nSave."),
        ("> [!NOTE]\n> Save.", "> **Note:** Save."),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "**a** | **b**\n1 | 2"),
        ("See:\n<details><summary>Log</summary>\n\nText\n</details>\n\nDone.", "See:\n\n**Log**\n\nText\n\nDone."),
        ('=== "Mac"\n\n    Use *brew*.', "**Mac**\n\nUse *brew*."),
        ("Yes[^1].\n\n[^1]: Mostly.", "Yes (Mostly.)."),
    ],
)
def test_an_answer_arrives_as_its_reader_saw_it(written, sent):
    assert entries(f"## Why?\n\n{written}")["Why?"] == (sent or written)


def test_notes_and_boxes_stay_in_the_answer_to_a_bold_or_labelled_question():
    answer = "So.\n\n**Note**\n\nMind.\n\n<details><summary>Log</summary>Text</details>\n\nDone.\n\n"
    sent = "So.\n\n**Note**\n\nMind.\n\n**Log**\n\nText\n\nDone."
    for layout in ("Q: $Q", "**$Q**"):
        assert entries(each(f"{layout}\n\n{answer}")) == {Q1: sent, Q2: sent}


def test_mdx_loses_its_scripts_and_keeps_its_tabs():
    page = (
        "import Tabs from '@theme/Tabs';\n\n## Why? {/* #why */}\n\n{/* todo */}\n<Tabs\n  groupId='os'>\n"
        '  <TabItem value="mac" label="Mac">\n    Use `brew`.\n  </TabItem>\n</Tabs>\n\n'
        "<Video id={3} />\n\nexport const a = 1;"
    )
    assert entries(page, "faq.mdx") == {"Why?": "**Mac**\n\nUse `brew`."}


def test_highlighted_code_keeps_its_lines():
    code = '<code><span class="token-line"># a<br></span><div>  b</div></code><button>Copy</button>'
    page = f'<h2>Why?</h2><div class="language-sh"><pre>{code}</pre></div>'
    assert entries(page, "faq.html") == {"Why?": "```sh\n# a\n  b\n```"}


def test_relative_links_are_resolved_or_reported():
    page = "## Why?\n[Guide](../guide.md#a), [below](#how) and `[x](y)`"
    assert entries(page, address="https://a.example/docs/faq") == {
        "Why?": "[Guide](https://a.example/guide.md#a), [below](https://a.example/docs/faq#how) and `[x](y)`"
    }
    assert entries(page) == {"Why?": "[Guide](../guide.md#a), below and `[x](y)`"}
    assert read_page(page, "faq.md").warnings[0].endswith(': "../guide.md#a", "#how".')


def test_an_overlong_answer_is_reported_and_leads_to_the_page():
    faq = read_page("## Why? {#why}\n```\n" + "a line\n" * 5000 + "```", "faq.md", "https://a.example/faq")
    (answer,) = faq.intents["Why?"].responses_in([])
    assert MAX_RESPONSE_LENGTH - 100 < len(answer) <= MAX_RESPONSE_LENGTH
    assert answer.endswith("a line\n```\n\n… https://a.example/faq#why")
    assert "lose their end" in faq.warnings[0]


@pytest.mark.parametrize(
    "page",
    [
        "",
        "# App\n## Install\nRun it.\n## License\nMIT",
        "# FAQ\nSoon.",
        "# FAQ\n- [Why?](#a)\n- [How?](#b)",
        "```\n# Why?\nSo.\n```",
        "# Blog\n\nWho knew?\n\nNot me.",
    ],
)
def test_a_page_without_questions_is_refused(page):
    with pytest.raises(InputError, match=r"page\.md has no questions"):
        entries(page)


@pytest.mark.parametrize(
    "page", ["<div>" * 400 + "x", "> " * 400 + "x", "a" * 10_000_001], ids=["tags", "quotes", "size"]
)
def test_a_page_past_a_limit_is_refused(page):
    with pytest.raises(InputError, match="limit"):
        entries(f"## Why?\nSo.\n\n{page}")


def test_a_manual_is_split_along_its_headings():
    page = read_markdown("Intro\n# Guide\n## Setup {#setup}\nRun it.\n## Use\nAsk.", "guide.md")
    assert page.body.text == "Intro"
    assert [(s.level, s.heading, s.anchor, s.text) for s in page.body.walk()] == [
        (1, "Guide", "", ""),
        (2, "Setup", "setup", "Run it."),
        (2, "Use", "", "Ask."),
    ]


PIECES = [
    "\n",
    "\n\n",
    "## ",
    "Why?",
    "Q: ",
    "A: ",
    "**",
    "`",
    "```",
    "- ",
    "> ",
    "    ",
    "[a](#b)",
    "{name}",
    "\\",
    "\ufdd1",
]
TAGS = [
    "<details>",
    "</details>",
    "<summary>",
    "</summary>",
    "<h2>",
    "</h2>",
    "<pre>",
    "<li>",
    "<dt>",
    "<td>",
    "<code>",
    "<i>",
]


@quick
@given(
    strings_of([*PIECES, *TAGS, ":::", "&#xfdd1;", "<Tab title='x'>", "</Tab>"]),
    st.sampled_from(["a.md", "a.mdx", "a.html"]),
)
def test_any_page_is_read_or_refused_in_words(text, name):
    try:
        found = entries(text, name)
    except InputError as error:
        assert name in str(error)
    else:
        assert all(title and answer and "Mina" not in answer for title, answer in found.items())
        assert not any("\ufdd0" <= character <= "\ufdd3" for character in "".join([*found, *found.values()]))


@quick
@given(strings_of([*(piece for piece in PIECES if piece not in ("```", "\ufdd1")), *TAGS, "&amp;"]))
def test_any_code_survives(code):
    block = f"~~~\nstart {code.replace('`', '').replace(chr(0), '')} end\n~~~"
    assert entries(f"## Why?\n{block}\n## How?\nSo.") == {"Why?": block.replace("~", "`"), "How?": "So."}
