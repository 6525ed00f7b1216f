import pytest

from tests.dashboard.browsing import SITE, Tab
from tests.nlp.documents.manual import MANUAL, write

KEPT = "How long does Kiln keep a snapshot?"


@pytest.fixture
def bot(community, tmp_path):
    odd = {"a.pdf": b"%PDF", "tags.md": "# Tags\n\nA `<script>alert(1)</script>` tag is kept in a snapshot."}
    bot = community(dashboard={"public_url": SITE}, documents={"sources": [str(write(tmp_path / "d", MANUAL | odd))]})
    bot.app.library.index_here(len)
    bot.guesses(KEPT, "refund", decision="unknown")
    return bot


def test_the_sources_are_listed_and_only_an_admin_updates_them(bot):
    tab = Tab.of(bot.moderator)
    page = tab.open("/intents/documents")
    assert "Pages: 5" in page and "a.pdf is damaged" in page and "Update now" not in page
    assert tab.post("/intents/documents").status == 403


def test_try_it_shows_passages_as_text(bot):
    tab = Tab.of(bot.moderator)
    assert "quotes the first passage" in tab.open("/intents/try", text=KEPT) and "45 days" in tab.page
    assert "<script>alert(1)</script>" in tab.open("/intents/try", text="Is a script tag kept?")


def test_a_quote_shows_in_the_overview_and_the_log_and_can_become_an_entry(bot):
    bot.member.says(KEPT)
    tab = Tab.of(bot.moderator)
    assert "Quotes from the documents: 1" in tab.open("/") and "Quoted the documents" in tab.open("/conversations")
    tab.open("/inbox")
    tab.follow("Find in the documents")
    tab.press("Add to the FAQ")
    assert bot.member.says(KEPT).text.startswith("Kiln keeps each snapshot for 45 days")
