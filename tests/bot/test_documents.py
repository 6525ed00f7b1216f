import json
import subprocess
import sys
import time

import pytest

from bot.documents import indexing
from bot.documents.library import Library
from bot.serving.scheduler import Scheduler
from bot.store import documents
from nlp.documents import search
from tests.bot.community import GROUP
from tests.nlp.documents.manual import MANUAL, site, write
from tests.postgres import url_for

KEPT = "How long does Kiln keep a snapshot?"


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs")


@pytest.fixture
def reading(community, monkeypatch):
    """Makes a bot that has read its sources. It indexes in this process."""

    def index_here(self, sources):
        indexing.index(self._db, sources, len)

    monkeypatch.setattr(Library, "_index_apart", index_here)

    def make(*sources):
        bot = community(documents={"sources": list(map(str, sources)), "base_url": "https://kiln.example"})
        bot.app.library.index_if_due()
        bot.settle()
        bot.guesses(KEPT, "refund", decision="unknown")
        return bot

    return make


@pytest.fixture
def bot(reading, docs):
    return reading(docs)


def updated(bot):
    bot.admin.says("/documents update")
    return bot.told()


def notices(bot):
    bot.outbox.sent.clear()
    Scheduler(bot.app).tell_notices()
    return list(dict.fromkeys(seen.text for _, seen in bot.outbox.sent))


def test_a_passage_that_clearly_fits_is_quoted_rated_and_counted_apart(bot):
    reply = bot.member.says(KEPT)
    assert "From the documents: Snapshots › Retention (https://kiln.example/guide/snapshots#retention)" in reply
    assert "Kiln keeps each snapshot for 45 days" in reply
    bot.member.presses(reply, "Wrong")
    assert [(message.decision, message.helped) for message in bot.log()] == [("quote", False)]
    stats = bot.moderator.says("/stats")
    assert "Quotes from the documents: 1, of which 0 helped and 1 were wrong" in stats and "refund" not in stats


def test_an_faq_answer_wins_and_its_suggestions_stay_beside_a_quote(bot):
    bot.guesses(KEPT, "refund")
    assert bot.member.says(KEPT).text == "Refunds take three days."
    bot.guesses(KEPT, "hours", decision="suggest")
    reply = bot.member.says(KEPT)
    assert "45 days" in reply and "From 9 to 5" in bot.member.presses(reply, "When are you open?")


def test_a_post_gets_a_quote_and_overheard_talk_never_does(bot):
    bot.admin.at(GROUP).says("/listen on")
    assert bot.member.at(GROUP).chats(KEPT) is None
    assert "45 days" in bot.member.at(GROUP).says(KEPT, addressed=False, opens=True)


def test_when_less_sure_it_offers_pages_beside_its_suggestions(bot, monkeypatch):
    monkeypatch.setattr(search, "SURE", 99)
    bot.guesses(KEPT, "hours", "refund", "shipping", decision="suggest")
    offer = bot.member.says(KEPT)
    assert "Snapshots › Retention" in offer and "45 days" not in offer and "When are you open?" in offer.buttons
    assert "for the person who asked" in bot.moderator.presses(offer, "📄 1")
    bot.member.presses(offer, "📄 1")
    bot.member.presses(quote := bot.member.presses(offer, "📄 1"), "Helped")
    assert "45 days" in quote and "documents: 1, of which 1 helped" in bot.moderator.says("/stats")


def test_what_the_documents_do_not_cover_is_still_unknown(bot):
    bot.guesses("What is the best pizza in town?", "refund", decision="unknown")
    assert "documents" not in bot.member.says("What is the best pizza in town?")


def test_a_question_that_is_labelled_off_topic_is_quoted_no_more(bot):
    bot.member.says(KEPT)
    bot.moderator.says(f"/label {bot.log()[0].id} oos")
    assert "documents" not in bot.member.says(KEPT)


def test_one_tap_makes_a_passage_an_entry_under_its_heading_and_its_text_stays_text(bot):
    question = "how can I limit the upload speed? call me on 555 0100"
    bot.guesses(question, "refund", decision="unknown")
    assert "{name}" in bot.member.says(question)
    card = bot.moderator.says("/review")
    bot.moderator.presses(card, "Add to the FAQ: Bandwidth")
    bot.settle()
    assert bot.app.kb.current.faq.intents["bandwidth"].patterns == ("Bandwidth", "Snapshots: Bandwidth")
    answer = bot.member.says(question)
    assert answer.text.startswith("To limit the upload speed") and "{name}" in answer
    assert "bandwidth" in bot.moderator.presses(card, "Add to the FAQ") and len(bot.app.kb.current.faq.intents) == 5


def test_an_update_redoes_only_what_changed(bot, docs, monkeypatch):
    encoded, vectors_of = [], indexing.vectors_of
    monkeypatch.setattr(indexing, "vectors_of", lambda encoder, new: encoded.extend(new) or vectors_of(encoder, new))
    write(docs, {"guide/snapshots.md": MANUAL["guide/snapshots.md"].replace("45", "60")})
    (docs / "install.md").rename(docs / "setup.md")
    (docs / "zh/licence.md").unlink()
    assert "pages: 3" in updated(bot)
    assert [passage.heading for passage in encoded] == ["Retention"] and "60 days" in bot.member.says(KEPT)


def test_a_broken_file_is_named_once_and_the_rest_is_read(reading, docs):
    bot = reading(write(docs, {"a.pdf": b"%PDF"}))
    [notice] = notices(bot)
    assert "a.pdf is damaged" in notice and "45 days" in bot.member.says(KEPT)
    assert "a.pdf is damaged" in updated(bot) and not notices(bot)


def test_a_folder_that_vanishes_keeps_its_last_good_copy(bot, docs):
    docs.rename(docs.with_name("elsewhere"))
    assert "does not exist" in updated(bot) and "keep their last good copy" in notices(bot)[0]
    assert "45 days" in bot.member.says(KEPT)


def test_a_site_keeps_the_pages_that_fail_and_loses_those_that_are_gone(reading):
    pages = {"/": '<a href="a">A</a> <a href="b">B</a>', "/a": '<a href="c.md">C</a>', "/b": "Soon gone."}
    with site(pages) as ours:
        pages["/c.md"] = MANUAL["guide/snapshots.md"]
        bot = reading(ours.url)
        pages |= {"/a": 500, "/b": 404}
        assert "pages: 3" in updated(bot) and f"{ours.url}/c.md#retention" in bot.member.says(KEPT)
    assert "last update failed" in updated(bot) and "45 days" in bot.member.says(KEPT)


def test_sources_are_read_again_after_a_day(bot, docs, monkeypatch):
    (docs / "install.md").unlink()
    now = time.time()
    for hours, pages in ((23, 4), (25, 3)):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda later=now + hours * 3600: later)
            bot.app.library.index_if_due()
            bot.settle()
        assert bot.app.library.states()[0].pages == pages


def test_a_source_that_leaves_the_config_is_forgotten(bot, reading):
    reply = reading().member.says(KEPT)
    with bot.app.db.read() as connection:
        assert "45 days" not in reply and documents.version(connection)[0] == 0


@pytest.mark.slow
def test_a_serving_bot_indexes_in_a_process_of_its_own(community, docs):
    bot = community(documents={"sources": [str(docs)]})
    assert "pages: 4" in updated(bot) and "only" in bot.moderator.says("/documents").text.lower()
    bot.guesses(KEPT, "refund", decision="unknown")
    assert "Snapshots › Retention (guide/snapshots.md)" in bot.member.says(KEPT)


@pytest.mark.slow
def test_myna_search_indexes_first_and_skips_the_config_and_the_data(docs):
    write(docs, {"config.toml": '[documents]\nsources = ["."]', "data/notes.md": f"{KEPT} For ever."})
    command = [sys.executable, "-c", "from bot.cli import main; main()", "search", "--json"]
    done = subprocess.run(command, cwd=docs, input=f"{KEPT}\n\n", capture_output=True, text=True, check=True)
    found, empty = map(json.loads, done.stdout.splitlines())
    assert found["sure"] and len(found["passages"]) == 3 and "For ever" not in done.stdout
    assert found["passages"][0] == {
        "page": "guide/snapshots.md",
        "heading": "Retention",
        "text": "Kiln keeps each snapshot for 45 days, and then deletes it. Set keep_days to keep snapshots longer.",
    }
    assert empty == {"text": "", "sure": False, "passages": []} and "Pages: 4" in done.stderr


def test_passages_live_in_postgresql_too(community, docs):
    bot = community(documents={"sources": [str(docs)]}, database_url=url_for("postgresql"))
    bot.app.library.index_here(len)
    (docs / "install.md").unlink()
    bot.guesses(KEPT, "refund", decision="unknown")
    assert "pages: 3" in updated(bot) and "45 days" in bot.member.says(KEPT)


def test_without_sources_nothing_is_loaded(community, monkeypatch):
    monkeypatch.setattr(search, "load_models", None)
    bot = community()
    bot.app.library.index_if_due()
    bot.app.library.refresh()
    assert not bot.app.tasks.busy and "no documents yet" in bot.admin.says("/documents")


def test_a_search_holds_up_no_plain_answer_in_its_batch(bot, monkeypatch):
    monkeypatch.setattr(Library, "search", lambda *_: pytest.fail("searched in the batch"))
    events = [bot.member.event("message", KEPT), bot.person("9").event("message", "how do I get a refund")]
    later, [reply] = bot.app.answerer.answer_clear(events)
    assert later is None and reply.text == "Refunds take three days."


def test_a_question_for_the_documents_is_not_taken_for_the_end_of_the_last_one(bot):
    bot.member.says("how do I get a refund")
    bot.guesses(f"how do I get a refund {KEPT}", "refund")
    assert "45 days" in bot.member.says(KEPT)
