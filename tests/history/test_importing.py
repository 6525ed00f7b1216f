import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bot.store import records
from nlp import InputError
from nlp.faq.reading import faq_from
from nlp.faq.starter import is_starter
from nlp.formats import read_faq
from tests.history.owner import Owner, delete_rows, entry
from tests.nlp.faq.samples import faq_of

STARTER = Path(__file__).parents[2] / "intents.json"
PRICE = faq_of(entry("price", "Free"))
PAGE = "## How do I pay?\nBy card.\n## Can I leave?\nYes."

unedited = pytest.mark.skipif(not is_starter(read_faq(STARTER)), reason="the starter was edited")


def in_file(owner):
    return read_faq(owner.file).intents


def test_an_import_adds_writes_the_file_and_keeps_every_earlier_version(owner):
    before = owner.file.read_bytes()
    first = owner.imports(faq_of(entry("price", "Free"), entry("hours", "9:00", patterns=["open"])))
    assert owner.intents["hours"].patterns == ("about hours", "hours please", "open")
    assert (first.counts, first.warnings) == ({"intents": 1, "patterns": 2, "responses": 1}, ())
    assert in_file(owner) == owner.intents and first.backup.read_bytes() == before
    second = owner.imports(PRICE, replace=True)
    assert in_file(owner) == owner.intents == PRICE.intents
    assert second.backup.name == "intents.json.bak2" and len(read_faq(second.backup).intents) == 4


def test_a_dry_run_and_a_repeat_write_nothing(owner):
    assert owner.imports(PRICE, dry_run=True).counts["intents"] == 1
    assert not owner.imports(faq_of(entry("hours", "9:00"))).change
    assert list(owner.folder.glob("intents*")) == [owner.file] and len(owner.changes) == 1


def test_an_import_is_undone_and_redone_and_a_restart_does_not_bring_it_back(owner):
    before = owner.answers
    owner.imports(PRICE, replace=True)
    owner.undoes()
    owner.restarts()
    assert list(owner.answers.items()) == list(before.items())
    owner.undoes()
    assert owner.answers == {"price": ["Free"]}


def test_copying_the_backup_back_restores_what_was_taught(owner):
    owner.teaches("parking", "Behind.")
    owner.renames("rules", "law")
    before = owner.answers
    shutil.copy(owner.imports(owner.exports(), replace=True).backup, owner.file)
    owner.restarts()
    assert owner.answers == before
    shutil.copy(owner.imports(PRICE, replace=True).backup, owner.file)
    owner.restarts()
    assert owner.answers == before


def test_the_backup_restores_what_was_taught_even_if_the_file_stayed_the_same(newcomer):
    newcomer.imports(PRICE)
    newcomer.teaches("parking", "Behind.")
    shutil.copy(newcomer.imports(PRICE, replace=True).backup, newcomer.file)
    newcomer.restarts()
    assert list(newcomer.intents) == ["price", "parking"]


@pytest.mark.parametrize("replace", [False, True])
def test_a_row_deleted_from_an_export_is_gone(owner, replace):
    owner.teaches("parking", "Behind.")
    delete_rows(sheet := owner.exports(), "parking")
    owner.imports(sheet, replace=replace)
    assert list(owner.intents) == ["hours", "refund", "rules"]


@pytest.mark.parametrize("replace", [False, True])
def test_an_export_can_set_an_answer_back_to_what_the_file_says(owner, replace):
    owner.teaches("refund", "10 days")
    owner.retypes("10 days", "15 days", sheet := owner.exports())
    owner.imports(sheet, replace=replace)
    assert owner.answers["refund"] == ["15 days"]


@pytest.mark.parametrize("name", ["faq.csv", "faq.json"])
def test_an_export_brings_only_what_its_editor_changed(owner, name):
    owner.teaches("hours", "10:00")
    owner.retypes("10:00", "11:00", sheet := owner.exports(name))
    owner.teaches("refund", "None.")
    owner.removes("rules")
    owner.renames("hours", "open")
    report = owner.imports(sheet)
    assert owner.answers == {"open": ["11:00"], "refund": ["None."]}
    assert "stay removed" in report.warnings[0] and "myna_export" not in owner.file.read_text()


def test_an_export_that_replaces_a_later_edit_says_so(owner):
    owner.retypes("9:00", "11:00", sheet := owner.exports())
    owner.teaches("hours", "10:00")
    assert '"hours"' in owner.imports(sheet).warnings[0] and owner.answers["hours"] == ["11:00"]


def test_deleting_over_half_needs_replace(owner):
    delete_rows(sheet := owner.exports(), "hours")
    delete_rows(sheet, "rules")
    with pytest.raises(InputError, match="--replace"):
        owner.imports(sheet)
    assert len(owner.intents) == 3


def test_an_export_that_lost_its_answers_deletes_none(owner):
    owner.retypes(",answer,", ",notes,", sheet := owner.exports())
    with pytest.raises(InputError, match="column"):
        owner.imports(sheet)


def test_another_installations_export_only_adds(owner, tmp_path):
    (tmp_path / "other").mkdir()
    other = Owner(tmp_path / "other")
    other.saves(entry("price", "Free"))
    owner.imports(other.exports())
    other.close()
    assert list(owner.intents) == ["hours", "refund", "rules", "price"]


def test_a_sheet_brings_back_an_intent_that_was_removed(owner):
    owner.removes("rules")
    assert owner.imports(faq_of(entry("rules", "Pinned."))).change and owner.answers["rules"] == ["Pinned."]


def test_a_sheet_imported_again_follows_renames_and_merges(owner):
    owner.renames("hours", "open")
    owner.renames("rules", "refund")
    assert not owner.imports(faq_of(entry("hours", "9:00"), entry("rules", "Pinned."))).change


def test_a_second_answer_for_a_tag_is_pointed_out(owner):
    report = owner.imports(faq_from([{"tag": "hours", "responses": ["Ten"]}], "answers.json"))
    assert owner.answers["hours"] == ["9:00", "Ten"]
    assert report.warnings == ('Old responses stay beside the imported ones, so delete any that is outdated: "hours".',)


@unedited
def test_of_the_starter_only_the_small_talk_and_what_was_edited_stay(newcomer):
    shutil.copy(STARTER, newcomer.file)
    newcomer.restarts()
    sample = next(tag for tag, intent in newcomer.intents.items() if not intent.small_talk)
    newcomer.teaches(sample, "Ours.")
    newcomer.imports(PRICE)
    assert set(newcomer.intents) == {"greeting", "thanks", "goodbye", "about_bot", sample, "price"}
    assert newcomer.answers[sample] == ["Ours."] and "$schema" in read_faq(newcomer.file).extra


@unedited
def test_a_starter_file_that_was_edited_stays(newcomer):
    count = len(read_faq(shutil.copy(STARTER, newcomer.file)).intents)
    newcomer.retypes('"hello"', '"hullo"')
    newcomer.imports(PRICE)
    assert len(newcomer.intents) == count + 1


def test_an_import_cannot_name_new_code(newcomer):
    newcomer.saves(entry("hours", action="clock"))
    report = newcomer.imports(faq_of(entry("hours", action="clock"), entry("price", action="clock")), replace=True)
    assert [intent.action for intent in newcomer.intents.values()] == ["clock", ""]
    assert '"price"' in report.warnings[0]


def test_a_broken_file_is_not_merged_into_but_can_be_replaced(owner):
    owner.file.write_text('{"intents": [')
    with pytest.raises(InputError, match="Nothing was imported"):
        owner.imports(PRICE)
    assert owner.imports(PRICE, replace=True).backup.read_text() == '{"intents": ['


@pytest.mark.parametrize(
    ("entries", "cause"),
    [([{"tag": "a", "responses": ["b"]}], "would have no question"), (map(entry, map(str, range(2102))), "2,102")],
)
def test_an_import_never_leaves_an_faq_that_cannot_serve(owner, entries, cause):
    with pytest.raises(InputError, match=cause):
        owner.imports(faq_from(list(entries), "other.json"), replace=True)
    assert len(in_file(owner)) == len(owner.intents) == 3


def test_a_link_and_private_permissions_stay(owner):
    (real := owner.file.rename(owner.folder / "real.json")).chmod(0o600)
    owner.file.symlink_to(real)
    backup = owner.imports(PRICE).backup
    assert owner.file.is_symlink() and "price" in in_file(owner)
    assert real.stat().st_mode == backup.stat().st_mode == 0o100600


def test_imports_at_the_same_time_all_arrive(owner):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda tag: owner.imports(faq_of(entry(tag, "Yes."))), "abcd"))
    assert len(in_file(owner)) == len(owner.intents) == 7
    with owner.db.read() as connection:
        assert not records.NOTICE.holders(connection)


@pytest.fixture
def bring(newcomer):
    return lambda page: newcomer.imports(newcomer.writes("faq.md", page))


def test_a_page_replaces_its_answers_and_keeps_the_teams_patterns(newcomer, bring):
    bring(PAGE)
    assert not bring(PAGE).change
    newcomer.retypes('"How do I pay?"\n', '"How do I pay?", "payment"\n')
    report = bring("## Is it new?\nNo.\n" + PAGE.replace("card", "cash"))
    assert newcomer.answers == {"How do I pay?": ["By cash."], "Can I leave?": ["Yes."], "Is it new?": ["No."]}
    assert newcomer.intents["How do I pay?"].patterns == ("How do I pay?", "payment")
    assert (report.counts["intents"], len(report.altered), report.warnings) == (1, 1, ())


def test_an_edited_answer_stays_until_the_page_changes_it_too(newcomer, bring):
    bring(PAGE)
    newcomer.renames("How do I pay?", "pay")
    newcomer.teaches("pay", "By Visa.")
    assert not bring(PAGE).change
    assert "were edited" in bring(PAGE.replace("card", "cash")).warnings[0]
    assert newcomer.answers["pay"] == ["By cash."]


def test_a_reworded_question_keeps_its_tag_and_a_removed_one_is_reported(newcomer, bring):
    answer = "By card, on the first day of each month."
    bring(PAGE.replace("By card.", answer))
    report = bring(f"## How can I pay?\n{answer}")
    titles = {tag: intent.title_in([]) for tag, intent in newcomer.intents.items()}
    assert titles == {"How do I pay?": "How can I pay?", "Can I leave?": "Can I leave?"}
    assert report.warnings == ('These are no longer on the page, and stay until you delete them: "Can I leave?".',)
    bring("## How can I pay?\nBy cash.")
    assert newcomer.answers["How do I pay?"] == ["By cash."]


def test_a_new_question_with_a_short_old_answer_is_no_rewording(bring):
    bring(PAGE)
    assert list(bring(PAGE.replace("Can I leave?", "Is it free?")).faq.intents)[1:] == ["Can I leave?", "Is it free?"]


def test_a_page_still_updates_after_a_trip_through_a_spreadsheet(newcomer, bring):
    bring(PAGE)
    newcomer.imports(newcomer.exports(), replace=True)
    bring(PAGE.replace("card", "cash"))
    assert newcomer.answers["How do I pay?"] == ["By cash."]
