"""History, undo, renames and labels, as the team meets them in chat, the dashboard and the command line."""

import copy
import json
from datetime import date

import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.serving.scheduler import Scheduler
from bot.store import tallies
from bot.teaching import faq_file
from bot.training.examples import trainable
from tests.bot.community import FAQ
from tests.dashboard.browsing import Tab

NEAR = "please refund my order now"


def intents(bot):
    return bot.app.kb.refresh().faq.intents


def labelled(bot, text, tag):
    bot.member.says(text)
    return bot.moderator.says(f"/label {bot.log()[-1].id} {tag}")


def counts(bot):
    with bot.app.db.read() as connection:
        return dict(tallies.busiest_intents(connection, date.min, 10))


def rename(bot, old, new):
    asked = bot.moderator.presses(bot.moderator.says(f"/teach {old}"), "Rename")
    return bot.moderator.presses(asked, "Write", new)


def save(bot, faq):
    bot.write_faq(faq)
    faq_file.take_in(bot.app.kb, bot.app.settings)


def test_labels_counts_and_the_live_model_follow_a_rename_in_the_file(bot):
    bot.moderator.says("/teach refund | Ten days")
    labelled(bot, "qwzx vbnk", "refund")
    bot.member.says("refund my order")
    save(bot, json.loads(json.dumps(FAQ).replace('"refund"', '"returns"')))
    assert counts(bot) == {"returns": 1} and bot.log()[1].intent == "returns"
    assert bot.person("4").says("qwzx vbnk").text == bot.person("5").says(NEAR).text == "Ten days"


def test_a_merge_asks_first_and_its_undo_and_redo_move_labels_and_counts_again(bot):
    labelled(bot, "qwzx", "refund")
    labelled(bot, "vbnk", "shipping")
    bot.member.says("refund my order")
    bot.member.says("track my parcel")
    apart = counts(bot)
    together = {"shipping": apart["refund"] + apart["shipping"]}
    done = bot.moderator.presses(rename(bot, "refund", "shipping"), "Merge them")
    for _ in range(2):
        assert [one.label for one in bot.log()[:2]] == ["shipping"] * 2 and counts(bot) == together
        assert bot.app.kb.current.understand([NEAR])[0].tag == "shipping"
        undone = bot.moderator.presses(done, "do")
        assert [one.label for one in bot.log()[:2]] == ["refund", "shipping"]
        assert counts(bot) == apart and len(intents(bot)["shipping"].patterns) == 4
        done = bot.moderator.presses(undone, "Redo")
    assert bot.member.says("refund my order").text == "See the tracking page."


def test_removing_an_intent_counts_its_labels_first_and_returns_their_questions(bot):
    labelled(bot, "qwzx", "refund")
    asked = bot.moderator.presses(bot.moderator.says("/teach refund"), "Remove intent")
    assert "intent: 1" in asked and "refund" in intents(bot)
    removed = bot.moderator.presses(asked, "Remove intent")
    assert "qwzx" in bot.moderator.says("/review")
    bot.moderator.presses(removed, "Undo")
    assert bot.app.review.waiting() == 0 and bot.member.says("qwzx").text == "Refunds take three days."


def test_a_removed_intents_labels_do_not_pass_to_one_that_takes_its_tag(bot):
    labelled(bot, "qwzx", "refund")
    save(bot, {"intents": [one for one in FAQ["intents"] if one["tag"] != "refund"]})
    rename(bot, "shipping", "refund")
    assert "tracking" not in bot.member.says("qwzx")


def test_undoing_the_older_of_two_edits_says_what_will_change_and_can_be_redone(bot):
    first = bot.moderator.says("/teach refund | One day.")
    bot.admin.says("/teach refund | Two days.")
    asked = bot.moderator.presses(first, "Undo")
    assert "Out: Two days." in asked and "In: Refunds take three days." in asked
    assert bot.member.says("refund my order").text == "Two days."
    undone = bot.moderator.presses(asked, "Undo it anyway")
    assert bot.member.says("refund my order").text == "Refunds take three days."
    bot.moderator.presses(undone, "Redo")
    assert bot.member.says("refund my order").text == "Two days."


def test_the_dashboard_asks_before_an_undo_takes_later_work_and_offers_a_redo(bot):
    bot.moderator.says("/teach Is there parking? | Behind.")
    bot.admin.says("/teach is_there_parking | In front.")
    tab = Tab.of(bot.admin)
    tab.open("/intents/history")
    tab.page.forms[:] = [form for form in tab.page.forms if "/history/2/" in form.action]
    assert "replaces later work" in tab.press("Undo") and "In front." in tab.page
    tab.press("Undo it anyway")
    assert "is_there_parking" not in intents(bot)
    tab.press("Redo")
    assert bot.member.says("is there parking").text == "In front."


def test_two_people_edit_different_answers_of_an_intent_that_is_renamed_meanwhile(bot):
    bot.moderator.says("/teach refund | One.\n---\nTwo.")
    tabs = Tab.of(bot.admin), Tab.of(bot.moderator), Tab.of(bot.admin)
    for tab in tabs:
        tab.open("/intents/edit", tag="refund")
    tabs[0].press("Save", response=["Uno.", "Two.", ""])
    assert "Renamed refund to returns" in tabs[2].press("Rename or merge", name="returns")
    assert "One." in tabs[1].press("Save", response=["One.", "Dos.", ""])  # In its history.
    assert intents(bot)["returns"].responses == {"": ("Uno.", "Dos.")}


def test_the_editor_asks_before_a_merge_and_before_removing_labels(bot):
    labelled(bot, "qwzx", "refund")
    tab = Tab.of(bot.moderator)
    tab.open("/intents/edit", tag="refund")
    assert "hours exists" in tab.press("Rename or merge", name="hours")
    assert "Merged into another intent" in tab.press("Merge them")
    assert "intent: 1" in tab.press("Remove intent") and "hours" in intents(bot)
    assert "Removed hours" in tab.press("Remove intent")


@pytest.mark.parametrize(
    ("before", "taught", "after"),
    [
        ("Pinned.", "맨 위에 있어요.", {"": ("Pinned.",), "ko": ("맨 위에 있어요.",)}),
        ("맨 위에 있어요.", "Pinned.", {"": ("맨 위에 있어요.",), "en": ("Pinned.",)}),
        ("맨 위에 있어요.", "공지를 보세요.", {"": ("공지를 보세요.",)}),
        ("Pinned.", "10", {"": ("10",)}),
    ],
)
def test_an_answer_in_another_language_is_added(bot, before, taught, after):
    save(bot, {"intents": [{"tag": "rules", "patterns": ["rules"], "responses": [before]}]})
    bot.moderator.says(f"/teach rules | {taught}")
    assert intents(bot)["rules"].responses == after


@pytest.mark.parametrize(("choice", "tag"), [("Add a new intent", "refund_2"), ("Replace its answer", "refund")])
def test_a_name_that_only_resembles_a_tag_asks_which_is_meant(bot, choice, tag):
    asked = bot.moderator.says("/teach Refund | Never.")
    assert "three days" in asked and "Never." not in str(intents(bot))
    bot.moderator.presses(asked, choice)
    assert [one.tag for one in intents(bot).values() if one.responses_in([]) == ("Never.",)] == [tag]


def test_a_wording_that_is_added_later_beats_an_off_topic_label(bot):
    labelled(bot, "qwzx", "oos")
    saved = bot.moderator.presses(bot.moderator.presses(bot.moderator.says("/teach refund"), "Add w"), "Write", "Qwzx?")
    assert bot.member.says("qwzx").text == "Refunds take three days."
    bot.moderator.presses(saved, "Undo")
    assert bot.log()[0].label == "oos"


def test_undoing_a_relabel_restores_the_label_and_its_rewording(bot):
    labelled(bot, "qwzx", "refund as pay me back")
    bot.moderator.presses(bot.moderator.says("/label 1 hours as are you there"), "Undo")
    assert (bot.log()[0].label, bot.log()[0].rewording) == ("refund", "pay me back")


def test_a_stale_undo_or_rewording_does_not_take_someone_elses_label(bot):
    first = labelled(bot, "qwzx", "refund")
    tab = Tab.of(bot.moderator)
    tab.open("/inbox/reword")
    bot.admin.says("/label 1 hours")
    assert "changed since" in bot.moderator.presses(first, "Undo")
    assert "changed since" in bot.moderator.presses(first, "Reword", "pay me back")
    assert "changed since" in tab.press("Save", rewording="pay me back")
    assert bot.log()[0].label == "hours"


def test_a_rewording_cannot_take_over_another_intents_wording(bot):
    assert "already a wording of hours" in labelled(bot, "qwzx", "refund as Opening hours?")
    assert bot.member.says("opening hours").text == "From 9 to 5."


def test_labels_that_were_rolled_back_stay_aside_when_a_later_change_is_forced(bot):
    labelled(bot, "qwzx", "refund as vbnk vbnk")
    for command in ("/retrain", "/rollback", "/retrain force"):
        bot.admin.says(command)
        bot.settle()
    assert bot.log()[0].set_aside and not any(one.message_id for one in trainable(bot.app.kb, bot.app.settings))


def test_a_refused_faq_is_said_to_be_live_and_can_be_undone_from_the_notice(bot):
    mixed = copy.deepcopy(FAQ)
    for place, intent in enumerate(mixed["intents"]):
        intent["patterns"] = [other["patterns"][place] for other in FAQ["intents"]]
    save(bot, mixed)
    bot.moderator.says("/teach greeting | Hi.")
    bot.app.trainer.catch_up()
    Scheduler(bot.app).tell_notices()
    assert "in use all the same" in bot.told()
    bot.admin.presses(bot.told(), "Undo")
    assert bot.member.says("opening hours").text == "From 9 to 5." and bot.member.says("hello").text == "Hi."


def test_the_command_line_lists_renames_undoes_and_redoes(owner, monkeypatch):
    def myna(*arguments):
        return CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout

    monkeypatch.chdir(owner.folder)
    monkeypatch.setattr("bot.logs.configure_logging", lambda *args, **options: None)
    assert "Renamed refund to returns" in myna("rename", "refund", "returns")
    assert "Merged rules into hours" in myna("rename", "rules", "hours")
    myna("undo", "2")
    assert list(owner.intents) == ["hours", "refund"]
    myna("undo")
    assert list(owner.intents) == ["hours", "returns"]
    assert "merged rules into hours" in myna("history")
    listed = [json.loads(line) for line in myna("history", "--json").splitlines()]
    assert [(one["id"], one["undone"]) for one in listed[:4]] == [(5, False), (4, True), (3, False), (2, False)]
    assert listed[3]["intents"][0]["before"]["tag"] == "refund" and listed[4]["source"] == "file"
