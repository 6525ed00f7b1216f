import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.documents import files
from nlp.documents.files import File, kind_of, published, walk
from nlp.documents.passages import MOST, passages_of, sentences_of, size
from tests.nlp.documents.manual import MANUAL, pdf, write


def cut(name, content, base_url=""):
    return passages_of(File(name, kind_of(name), content if isinstance(content, bytes) else content.encode()), base_url)


def outline(name, content):
    return [(passage.place, passage.text) for passage in cut(name, content)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Kiln\n\n## Retention\n\nSnapshots last\n45 days.\n"),
        ("a.MD", "Kiln\r\n====\r\n\r\nRetention\r\n---\r\nSnapshots last 45 days.".encode("utf-16")),
        ("a.mdx", "---\ntitle: Kiln\n---\nimport X from 'x'\n\n<X />\n\n## Retention\n\nSnapshots last 45 days.\n"),
        (
            "a.rst",
            "Kiln\n====\n\n.. toctree::\n\n   b\n\nRetention\n---------\n\n:term:`Snapshots <s>` last 45 days.\n",
        ),
        ("a.html", "<nav>Home</nav><h1>Kiln</h1><h2>Retention</h2><p>Snapshots last 45 days.<footer>Imprint</footer>"),
        ("kiln.txt", "Retention\n---------\nSnapshots last \x1b[1m45 days.\n\nEmpty\n-----\n"),
        ("a.pdf", pdf([(24, 0, "Kiln"), (16, 40, "Retention"), (10, 20, "Snapshots last 45 days.")])),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_every_kind_of_file_gives_the_same_passage(name, content):
    assert outline(name, content) == [("Kiln › Retention", "Snapshots last 45 days.")]


def test_a_pdf_loses_its_running_heads_and_links_to_the_page_of_a_heading():
    pages = [
        [
            (8, 0, "Kiln manual"),
            (16, 40, f"On {word}"),
            (10, 20, f"All about {word} is here."),
            (8, 600, f"Page {page}"),
        ]
        for page, word in enumerate(["disks", "tapes", "clouds"], 1)
    ]
    last = cut("m.pdf", pdf(*pages), "https://kiln.example")[-1]
    assert (last.text, last.link) == ("All about clouds is here.", "https://kiln.example/m.pdf#page=3")


def test_what_sphinx_adds_keeps_its_text_and_a_page_reads_no_other_file(tmp_path):
    secret = write(tmp_path, {"secret.txt": "hunter2"}) / "secret.txt"
    [(_, text)] = outline(
        "a.rst",
        f"Call :func:`~purge`.\n\n.. code-block:: sh\n   :caption: Shell\n\n   kiln purge\n\n.. versionadded:: 2.1\n\n"
        f"   It asks first.\n\n.. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n\n"
        f".. raw:: html\n   :file: {secret}\n\n.. image:: {secret}\n   :loading: embed\n",
    )
    assert text == "Call `purge`.\n\n```sh\nkiln purge\n```\n\nVersionadded: 2.1\n\nIt asks first."


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", pdf([]), "holds no text"),
        ("a.md", bytes(range(256)) * 9, "not text"),
        ("a.html", b"<div>" * 200, "nested deeper"),
    ],
    ids=range(4),
)
def test_a_broken_file_is_named_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        cut(name, content)


def test_code_and_table_rows_stay_whole_and_each_piece_of_a_table_has_its_header():
    code = "```\n" + "\n\n".join(f"step {number}. Then wait." for number in range(150)) + "\n```"
    rows = [f"option{number} | It does a thing. And another." for number in range(100)]
    first, *pieces = cut("a.md", f"# T\n\nRun:\n\n{code}\n\n## Options\n\nName | Use\n-|-\n" + "\n".join(rows))
    assert first.text == f"Run:\n\n{code}"
    assert len(pieces) > 2 and {piece.text.split("\n")[0] for piece in pieces} == {"**Name** | **Use**"}
    assert [row for piece in pieces for row in piece.text.split("\n")[1:]] == rows


def test_a_table_of_contents_is_no_passage():
    assert not cut("a.md", "# Contents\n\n- [Install](a.md)\n- [Snapshots](b.md)\n- [Licence](c.md)")


def test_links_work_where_the_folder_is_published_and_are_words_elsewhere():
    page = "# T\n\n## Set up, fast\n\nFirst read how to [install](../install.md#on-linux) the program."
    [passage] = cut("guide/a b.md", page, "https://kiln.example/docs/")
    assert passage.link == "https://kiln.example/docs/guide/a%20b#set-up-fast"
    assert "[install](https://kiln.example/docs/install#on-linux)" in passage.text
    assert [(one.link, one.text) for one in cut("guide/a.md", page)] == [("", "First read how to install the program.")]
    assert published("guide/index.md", "https://kiln.example") == "https://kiln.example/guide/"
    assert published("a.md", "https://code.example/kiln/blob/main") == "https://code.example/kiln/blob/main/a.md"


@given(st.lists(st.sampled_from(["Kiln is fast. ", "很快。", "word " * 90, "字" * 500, "\n\n", "\n- "]), max_size=40))
def test_prose_is_cut_short_and_nothing_is_lost_or_reordered(parts):
    text = "".join(f"{part}n{number} " for number, part in enumerate(parts))
    passages = cut("a.md", text)
    assert re.findall(r"\w", "".join(one.text for one in passages)) == re.findall(r"\w", text)
    assert all(size(one.text) < 1.5 * MOST for one in passages)


@given(st.text("ab A.!?。`*[]()\\|", max_size=80))
def test_sentences_join_to_their_line(line):
    assert "".join(sentences_of(line)) == line


@given(st.sampled_from([".md", ".rst", ".txt", ".html"]), st.text("a #=-`*:.|<>[]\n\t", max_size=120))
def test_any_text_is_read(suffix, text):
    assert all(passage.text.strip() for passage in cut(f"a{suffix}", text))


def test_a_walk_skips_what_is_hidden_private_or_linked_from_elsewhere(tmp_path):
    hidden = dict.fromkeys([".notes.md", ".git/a.md", "data/a.txt", "config.txt", "node_modules/a.md", "a.png"], "x")
    docs, outside = write(tmp_path / "docs", MANUAL | hidden), write(tmp_path / "outside", {"a.md": "x"})
    links = {
        "out.md": outside / "a.md",
        "out": outside,
        "in.md": ".notes.md",
        "d.txt": "data/a.txt",
        "loop.md": "loop.md",
    }
    for name, target in links.items():
        (docs / name).symlink_to(target)
    os.mkfifo(docs / "pipe.md")
    assert {file.name for file in walk(docs, [docs / "data", docs / "config.txt"])} == set(MANUAL)
    with pytest.raises(InputError, match="Myna's own"):
        list(walk(docs / "data", [docs / "data"]))


def test_a_folder_past_the_limit_is_refused_before_any_of_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_PAGES", 3)
    with pytest.raises(InputError, match="limit of 3 pages"):
        next(walk(write(tmp_path)))
