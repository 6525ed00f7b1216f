import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nlp import InputError
from nlp.formats import fetching, read_faq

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


def answers(faq):
    return {tag: intent.responses_in([]) for tag, intent in faq.intents.items()}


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


def test_a_heading_may_start_with_a_no_break_space(tmp_path):
    (tmp_path / "faq.md").write_text("##\xa0Is it free?\nYes.\n\n## Where?\nHere.\n", encoding="utf-8")
    assert list(read_faq(tmp_path / "faq.md").intents) == ["Is it free?", "Where?"]
