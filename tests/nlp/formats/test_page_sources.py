import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from nlp.errors import InputError
from nlp.faq.starter import is_starter
from nlp.formats import fetching, import_faq, read_faq, write_faq

STARTER = Path(__file__).parents[3] / "intents.json"
PAGE = "## How do I pay?\nBy card.\n## Can I leave?\nYes.\n"


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        status, header, value, body = {
            "/old": (301, "Location", "/help/faq", b""),
            "/loop": (302, "Location", "/loop", b""),
            "/help/faq": (
                200,
                "Content-Type",
                "text/html; charset=euc-kr",
                "<h2>왜?</h2><a href=a>안내</a>".encode("cp949"),
            ),
            "/faq.md": (200, "Content-Type", "text/plain", PAGE.encode()),
            "/faq.pdf": (200, "Content-Type", "application/pdf", b"%PDF"),
            "/large": (200, "Content-Type", "text/html", b" " * 10_000_001),
            "/slow": (200, "Content-Type", "text/html", b""),
        }.get(self.path, (404, "Content-Type", "text/html", b"<h1>Lost?</h1>Go home."))
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()
        self.wfile.write(body)
        time.sleep(0.5 * (self.path == "/slow"))


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def bring(tmp_path):
    def bring(page):
        (tmp_path / "faq.md").write_text(page)
        return import_faq(read_faq(tmp_path / "faq.md"), tmp_path / "intents.json")

    return bring


def answers(faq):
    return {tag: intent.responses_in([]) for tag, intent in faq.intents.items()}


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_address_is_followed_and_resolves_the_links(site):
    assert answers(read_faq(f"{site}/old")) == {"왜?": (f"[안내]({site}/help/a)",)}
    assert list(read_faq(f"{site}/faq.md").intents) == ["How do I pay?", "Can I leave?"]


@pytest.mark.parametrize(
    ("path", "cause"), [("/gone", "error 404"), ("/loop", "redirects"), ("/large", "10 MB"), ("/faq.pdf", "pdf")]
)
def test_an_address_that_gives_no_page_is_refused(site, path, cause):
    with pytest.raises(InputError, match=cause):
        read_faq(site + path)


def test_a_slow_page_is_given_up(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.1)
    with pytest.raises(InputError, match="did not arrive"):
        read_faq(f"{site}/slow")


def test_a_folder_or_zip_of_tags_has_one_answer_in_each_file(tmp_path):
    for name, text in {
        "README.md": "Add tags here.",
        "ask-first.md": "---\naliases: [dont-ask, ask first]\nembed:\n  title: Just ask\n---\nSay it.\nWe read it.",
        "models/size.md": "# Which size?\n\nSmall.\n\n## Why?\n\n[So](why.md).",
        "disk.md": "---\ntitle: Error: no disk\n---\nAdd one.",
        "paste.md": "Use a paste site.",
        "empty.md": "",
    }.items():
        (path := tmp_path / "tags" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    faq = read_faq(tmp_path / "tags", "https://a.example/tags")
    assert {tag: (*intent.patterns, *intent.responses_in([])) for tag, intent in faq.intents.items()} == {
        "ask-first": ("Just ask", "ask first", "dont ask", "Say it.\nWe read it."),
        "disk": ("Error: no disk", "disk", "Add one."),
        "models/size": ("Which size?", "size", "Small.\n\n**Why?**\n\n[So](https://a.example/tags/models/why.md)."),
        "paste": ("paste", "Use a paste site."),
    }
    assert faq.warnings == ('These have no answer, and are left out: "empty".',)
    archive = shutil.make_archive(tmp_path / "tags", "zip", tmp_path / "tags")
    assert read_faq(archive, "https://a.example/tags").intents.keys() == faq.intents.keys()


def test_importing_again_replaces_answers_and_keeps_the_teams_patterns(bring, tmp_path):
    bring(PAGE)
    assert not bring(PAGE).changed
    edit(tmp_path / "intents.json", '"How do I pay?"\n', '"How do I pay?", "payment"\n')
    report = bring("## Is it new?\nNo.\n" + PAGE.replace("card", "cash"))
    assert answers(report.faq) == {"How do I pay?": ("By cash.",), "Can I leave?": ("Yes.",), "Is it new?": ("No.",)}
    assert report.faq.intents["How do I pay?"].patterns == ("How do I pay?", "payment")
    assert (report.new_intents, report.updated, report.warnings) == (1, 1, ())


def test_an_edited_answer_stays_until_the_page_changes_it_too(bring, tmp_path):
    bring(PAGE)
    edit(tmp_path / "intents.json", "By card.", "By Visa.")
    assert not bring(PAGE).changed
    report = bring(PAGE.replace("card", "cash"))
    assert answers(report.faq)["How do I pay?"] == ("By cash.",)
    assert "were edited" in report.warnings[0]


def test_a_reworded_question_keeps_its_tag_and_a_removed_one_is_reported(bring):
    answer = "By card, on the first day of each month."
    bring(PAGE.replace("By card.", answer))
    report = bring(f"## How can I pay?\n{answer}")
    assert {tag: intent.title_in([]) for tag, intent in report.faq.intents.items()} == {
        "How do I pay?": "How can I pay?",
        "Can I leave?": "Can I leave?",
    }
    assert report.warnings == ('These are no longer on the page, and stay until you delete them: "Can I leave?".',)
    assert answers(bring("## How can I pay?\nBy cash.").faq)["How do I pay?"] == ("By cash.",)


def test_a_new_question_with_a_short_old_answer_is_no_rewording(bring):
    bring(PAGE)
    assert list(bring(PAGE.replace("Can I leave?", "Is it free?")).faq.intents)[1:] == ["Can I leave?", "Is it free?"]


def test_a_page_still_updates_after_a_trip_through_a_spreadsheet(bring, tmp_path):
    write_faq(bring(PAGE).faq, tmp_path / "faq.csv")
    import_faq(read_faq(tmp_path / "faq.csv"), tmp_path / "intents.json", replace=True)
    assert answers(bring(PAGE.replace("card", "cash")).faq)["How do I pay?"] == ("By cash.",)


@pytest.mark.skipif(not is_starter(read_faq(STARTER)), reason="the starter was edited")
def test_of_the_starter_only_the_small_talk_stays(bring, tmp_path):
    shutil.copy(STARTER, tmp_path)
    assert list(bring(PAGE).faq.intents) == [
        "greeting",
        "thanks",
        "goodbye",
        "about_bot",
        "How do I pay?",
        "Can I leave?",
    ]


def test_a_heading_may_start_with_a_no_break_space(tmp_path):
    (tmp_path / "faq.md").write_text("##\xa0Is it free?\nYes.\n\n## Where?\nHere.\n", encoding="utf-8")
    assert list(read_faq(tmp_path / "faq.md").intents) == ["Is it free?", "Where?"]
