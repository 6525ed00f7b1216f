"""The saved intents file, beside edits made elsewhere."""

import shutil

import pytest

from bot.errors import Refusal
from bot.store import records
from bot.teaching import history
from bot.teaching.history import Plan
from nlp.faq.merging import Version
from tests.history.owner import MODERATOR, entry


def notices(owner):
    with owner.db.read() as connection:
        return list(records.NOTICE.get_many(connection, records.NOTICE.holders(connection)).values())


def test_an_edit_follows_a_tag_that_is_renamed_in_the_file(owner):
    owner.teaches("refund", "Ten days")
    key = owner.kb.current.stored.ids["refund"]
    owner.retypes('"tag": "refund"', '"tag": "returns"')
    assert owner.answers["returns"] == ["Ten days"] and owner.kb.current.stored.ids["returns"] == key
    assert not notices(owner)


def test_the_file_still_reaches_an_intent_that_was_renamed_or_merged_elsewhere(owner):
    owner.renames("refund", "returns")
    owner.renames("rules", "hours")
    owner.retypes("15 days", "5 days")
    owner.retypes("rules please", "the law")
    assert owner.answers == {"hours": ["9:00"], "returns": ["5 days"]}
    assert owner.intents["hours"].patterns[2:] == ("about rules", "the law")
    owner.retypes('"tag": "refund"', '"tag": "returns"')
    assert list(owner.intents) == ["hours", "returns"] and not notices(owner)


def test_where_the_file_replaces_an_edit_admins_are_told_and_can_undo_it(owner):
    owner.teaches("refund", "Ten days")
    owner.retypes("15 days", "5 days")
    assert owner.answers["refund"] == ["5 days"]
    assert notices(owner) == [("notice.file_won", {"tags": "refund", "change": owner.changes[0].id})]
    owner.undoes()
    owner.restarts()
    assert owner.answers["refund"] == ["Ten days"]


def test_an_export_that_is_edited_and_saved_over_the_file_brings_its_deletions(owner):
    owner.teaches("parking", "Behind.")
    owner.retypes('"parking please"', '"cars"', export := owner.exports("faq.json"))
    shutil.copy(export, owner.file)
    owner.restarts()
    assert owner.intents["parking"].patterns == ("about parking", "cars") and not notices(owner)


def test_every_key_of_an_intent_and_the_entities_merge_and_undo(newcomer):
    trip = entry("trip", "To {city}.", patterns=["to {city}"], context_set="trip", note={"by": "Mina"})
    trip |= {"only_in": [-100], "until": "2999-01-01"}
    newcomer.saves(trip, entry("rules", "Pinned."), entities={"city": ["Seoul"]})
    newcomer.teaches("trip", "Off to {city}.")
    before = newcomer.kb.current.faq
    newcomer.saves(entry("trip", "To {city}.", note="none"), entry("rules", "Pinned."))
    assert not newcomer.kb.current.faq.entities and newcomer.answers["trip"] == ["Off to {city}."]
    newcomer.undoes()
    assert newcomer.kb.current.faq == before


def test_an_intent_that_comes_back_never_shares_its_tag(owner):
    removal = owner.removes("rules")
    owner.renames("hours", "rules")
    owner.undoes(removal)
    assert owner.answers == {"rules": ["9:00"], "refund": ["15 days"], "rules (3)": ["Pinned."]}


def test_intents_that_answer_in_different_places_are_not_merged(newcomer):
    newcomer.saves(entry("here", "A", only_in=[1]), entry("there", "B", only_in=[2]))
    with pytest.raises(Refusal, match="other_places"):
        newcomer.renames("here", "there")


def test_attached_texts_outlast_a_save_and_are_undone(owner):
    drafts = {(1, "drafts"): ("when can I come",)}
    change = history.apply(owner.kb, MODERATOR, lambda s: Plan(Version(s.version.intents, s.version.shared, drafts)))
    owner.retypes("9:00", "8:00")
    owner.imports(owner.exports(), replace=True)
    assert owner.kb.current.stored.version.attached == drafts
    owner.undoes(change)
    assert not owner.kb.current.stored.version.attached


def test_an_undo_that_would_change_nothing_or_empty_the_faq_is_refused(owner):
    edit = owner.teaches("refund", "Ten days")
    owner.teaches("refund", "15 days")
    for change, key in ((edit, "history.no_effect"), (owner.changes[-1], "teach.last_pattern")):
        with pytest.raises(Refusal, match=key):
            owner.undoes(change)
