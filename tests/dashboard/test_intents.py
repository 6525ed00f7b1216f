import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.dashboard.intent_form import IntentForm
from nlp.faq.decoding import tidy_text
from nlp.faq.intents import Intent
from tests.bot.community import FAQ
from tests.dashboard.browsing import SITE, Tab

SHEET = {"file": ("새 FAQ.csv", b"question,answer\nIs there parking?,Behind the shop.\n")}


def edit(tab, tag):
    return tab.open("/intents/edit", tag=tag)


def test_an_edited_answer_is_live_at_once_and_has_an_author_and_an_undo(bot, moderator, admin):
    before = bot.file.read_bytes()
    edit(moderator, "refund")
    moderator.press("Save", response=["Two days.\r\nOr less.", "이틀 걸려요."], response_language=["", "Korean"])
    assert bot.member.says("refund my order").text == "Two days.\nOr less."
    assert bot.app.kb.current.faq.intents["refund"].responses["ko"] == ("이틀 걸려요.",)
    assert "Ann dashboard" in admin.open("/intents/history") and "Two days." in admin.page
    admin.press("Undo")
    assert bot.member.says("refund my order").text == "Refunds take three days."
    assert bot.file.read_bytes() == before


def test_a_new_intent_trains_by_itself_and_can_be_removed(bot, moderator):
    moderator.open("/intents/new")
    moderator.press(
        "Add intent", patterns="Is there parking?\r\n\r\nwhere do I park", response="Behind.", tag="a/b ?#&"
    )
    bot.settle()
    assert "a/b ?#&" in bot.app.kb.current.classifier.tags
    assert "Removed a/b ?#&" in moderator.press("Remove intent")
    assert "Is there parking?" in moderator.press("Undo")


def test_saving_an_untouched_form_changes_nothing(community):
    odd = {"tag": "odd", "patterns": ["two\nlines", "a  gap"], "responses": ['<b>x</b> &amp; "y"\n\n</textarea>']}
    tab = Tab.of(community({"intents": [*FAQ["intents"], odd]}, dashboard={"public_url": SITE}).moderator)
    for tag in ("odd", "hours"):
        edit(tab, tag)
        assert "Nothing was changed" in tab.press("Save")


def test_two_people_do_not_overwrite_each_other_unnoticed(bot, moderator, admin):
    patterns = edit(moderator, "refund").forms[0].fields["patterns"][0]
    edit(admin, "refund")
    admin.press("Save", patterns=patterns + "pay me back", response=["A week.", ""])
    page = moderator.press("Save", response=["Two days.", ""])
    assert page.status == 409 and "A week." in page and "Two days." in page
    assert bot.member.says("refund my order").text == "A week."
    moderator.press("Save")
    assert bot.member.says("pay me back").text == "Two days."
    assert admin.press("Remove intent").status == 409


def test_the_same_change_made_twice_is_no_conflict(moderator, admin):
    edit(moderator, "refund")
    edit(admin, "refund")
    assert "Saved" in admin.press("Save", response=["A week.", ""])
    assert "Nothing was changed" in moderator.press("Save", response=["A week.", ""])


def test_an_intent_removed_meanwhile_does_not_lose_what_was_typed(moderator, admin):
    edit(moderator, "refund")
    edit(admin, "refund")
    admin.press("Remove intent")
    page = moderator.press("Save", response=["Two days.", ""])
    assert "someone removed" in page and "Two days." in page


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"response": ["Kept."], "response_language": ["the usual"]}, "not a language"),
        ({"response": ["Kept." + "x" * 20_000]}, "over the limit"),
        ({"response": ["Kept."], "title": ["One", "Two"], "title_language": ["", ""]}, "one title"),
    ],
)
def test_a_refused_edit_stays_in_its_form(bot, moderator, typed, cause):
    edit(moderator, "refund")
    page = moderator.press("Save", **typed)
    assert page.status == 400 and cause in page and "Kept." in page
    assert bot.member.says("refund my order").text == "Refunds take three days."


def test_overlaps_are_named(bot, moderator):
    bot.guesses("my money please", "refund")
    edit(moderator, "hours")
    bot.app.trainer.running.acquire()  # The model stays as it is.
    page = moderator.press("Save", patterns="opening hours\nTrack my parcel!\nmy money please")
    assert "“Track my parcel!” also stands under where is my parcel" in page
    assert "“my money please” reads more like how do I get a refund" in page and "“opening hours”" not in page


def test_intents_are_found_by_their_wordings(moderator):
    page = moderator.open("/intents", q="parcel")
    assert "the tracking page" in page.text.partition("Wordings")[0]
    assert "Nothing matches" in moderator.open("/intents", q="qwzx")


def test_trying_a_question_shows_why_and_logs_nothing(bot, moderator):
    page = moderator.open("/intents/try", text="my parcel is very late")
    assert "See the tracking page." in page and "Nearest examples my parcel is late where is my parcel" in page
    assert "a wording in the FAQ, and that decides" in moderator.open("/intents/try", text="Hello")
    assert bot.log() == []


def test_an_upload_is_checked_then_merged_with_a_backup(bot, moderator):
    before = bot.file.read_bytes()
    moderator.open("/intents/transfer")
    assert "would add this. Intents: 1" in moderator.press("Only check it", SHEET)
    assert bot.file.read_bytes() == before
    assert "intents.json.bak" in moderator.press("Upload", SHEET)
    assert bot.member.says("is there parking").text == "Behind the shop."
    assert len(json.loads(bot.file.read_bytes())["intents"]) == 5


def test_an_uploaded_page_answers_and_a_second_upload_updates_it(bot, moderator):
    moderator.open("/intents/transfer")
    moderator.press("Upload", {"file": ("faq.md", b"## Is there parking?\nNo.")})
    page = {"file": ("faq.md", b"## Is there parking?\nSee the [map](map).")}
    assert "the upload changes: 1" in moderator.press("Upload", page, base_url="https://a.example/faq")
    assert "https://a.example/map" in bot.member.says("Is there parking?").text


def test_an_upload_adds_to_the_stored_faq_when_the_file_is_missing(bot, moderator):
    bot.file.unlink()
    moderator.open("/intents/transfer")
    moderator.press("Upload", SHEET)
    assert len(bot.app.kb.current.faq.intents) == 5


def test_only_an_admin_replaces_the_faq(bot, moderator, admin):
    for tab, status, intents in ((moderator, 403, 4), (admin, 200, 1)):
        tab.open("/intents/transfer")
        assert tab.press("Upload", SHEET, replace="on").status == status
        assert len(bot.app.kb.current.faq.intents) == intents


def test_a_bad_upload_names_its_cause_and_changes_nothing(bot, moderator):
    before = bot.file.read_bytes()
    moderator.open("/intents/transfer")
    for name, data in (("faq.json", b"{" + b" " * 5_000_000), ("../faq.csv", b""), ("faq.xlsx", b"PK\3\4")):
        page = moderator.press("Upload", {"file": (name, data)})
        assert page.status == 400 and name.lstrip("./") in page
    assert bot.file.read_bytes() == before


@pytest.mark.parametrize("kind", ["xlsx", "csv", "json"])
def test_a_download_can_be_uploaded_again_and_holds_no_members_words(bot, moderator, kind):
    bot.member.says("qwzx vbnk")
    bot.moderator.says("/label 1 refund")
    data = moderator.client.get(f"/intents/download/faq.{kind}").content
    moderator.open("/intents/transfer")
    assert "already has all of it" in moderator.press("Upload", {"file": (f"faq.{kind}", data)})


versions = st.lists(st.tuples(st.sampled_from(["", "en", "ko"]), st.text(max_size=5).map(tidy_text)), max_size=4)
drafts = st.builds(
    IntentForm.typed, st.text("ab \n", max_size=12), versions, versions.map(lambda rows: dict(rows).items())
)


@given(drafts, drafts)
def test_a_form_gives_an_intent_what_it_holds(before, after):
    assert IntentForm.of(after.onto(before.onto(Intent("tag", action="kept")))) == after
