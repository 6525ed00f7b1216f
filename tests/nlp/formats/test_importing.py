from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from nlp.errors import InputError
from nlp.faq.reading import faq_from, parse_faq
from nlp.faq.starter import FINGERPRINT_KEY, fingerprint
from nlp.faq.writing import dump_faq
from nlp.formats import import_faq, read_faq
from tests.nlp.faq.samples import faq_of

HOURS = {"tag": "hours", "patterns": ["when"], "responses": ["Nine"], "action": "clock", "note": "mine"}
PRICE = {"tag": "price", "patterns": ["cost"], "responses": ["Free"]}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "intents.json").write_text(dump_faq(faq_of(HOURS)))
    return tmp_path / "intents.json"


def in_file(path):
    return parse_faq(path.read_bytes(), path.name)


def test_an_import_adds_to_the_file_and_keeps_every_earlier_version(path):
    before = path.read_bytes()
    first = import_faq(faq_of(PRICE, {"tag": "hours", "patterns": ["when", "open"], "responses": ["Nine"]}), path)
    assert in_file(path) == faq_of(HOURS | {"patterns": ["when", "open"]}, PRICE)
    assert (first.new_intents, first.new_patterns, first.new_responses, first.warnings) == (1, 2, 1, ())
    second = import_faq(faq_of(PRICE), path, replace=True)
    assert in_file(path) == faq_of(PRICE)
    assert first.backup.read_bytes() == before
    assert list(read_faq(second.backup).intents) == ["hours", "price"]
    assert sorted(file.name for file in path.parent.glob("intents*")) == [
        "intents.json",
        "intents.json.bak",
        "intents.json.bak2",
    ]


def test_a_dry_run_and_a_repeat_write_nothing(path):
    assert import_faq(faq_of(PRICE), path, dry_run=True).new_intents == 1
    assert not import_faq(faq_of(HOURS), path).changed
    assert list(path.parent.glob("intents*")) == [path]
    assert in_file(path) == faq_of(HOURS)


def test_a_second_answer_for_a_tag_is_pointed_out(path):
    report = import_faq(faq_from([{"tag": "hours", "responses": ["Ten"]}], "answers.json"), path)
    assert in_file(path).intents["hours"].responses_in([]) == ("Nine", "Ten")
    assert report.warnings == ('Old responses stay beside the imported ones, so delete any that is outdated: "hours".',)


@pytest.mark.parametrize(("answer", "tags"), [("Nine", ["price"]), ("Ten", ["hours", "price"])])
def test_the_starter_is_replaced_only_while_it_is_unedited(path, answer, tags):
    starter = replace(faq_of(HOURS), extra={"$schema": "./schema.json", FINGERPRINT_KEY: fingerprint(faq_of(HOURS))})
    path.write_text(dump_faq(starter).replace("Nine", answer))
    import_faq(faq_of(PRICE), path)
    assert list(in_file(path).intents) == tags
    assert in_file(path).extra["$schema"] == "./schema.json"


def test_an_import_cannot_name_new_code(path):
    report = import_faq(faq_of(HOURS, PRICE | {"action": "clock"}), path, replace=True)
    assert [intent.action for intent in in_file(path).intents.values()] == ["clock", ""]
    assert '"price"' in report.warnings[0]


def test_a_broken_file_is_not_merged_into_but_can_be_replaced(path):
    path.write_text('{"intents": [')
    with pytest.raises(InputError, match="Nothing was imported"):
        import_faq(faq_of(PRICE), path)
    assert import_faq(faq_of(PRICE), path, replace=True).backup.read_text() == '{"intents": ['


def test_an_import_never_leaves_a_file_that_cannot_serve(path):
    with pytest.raises(InputError, match="would have no question"):
        import_faq(faq_from([{"tag": "a", "responses": ["b"]}], "answers.json"), path, replace=True)
    assert in_file(path) == faq_of(HOURS)


def test_an_import_that_would_be_too_large_to_train_is_refused(path):
    many = [{"tag": f"t{number}", "patterns": [f"p{number}"]} for number in range(2000)]
    with pytest.raises(InputError, match="would have 2,001 intents"):
        import_faq(faq_of(*many), path)
    assert in_file(path) == faq_of(HOURS)
    assert import_faq(faq_of(*many), path, replace=True).new_intents == 2000


def test_a_link_and_private_permissions_stay(path):
    path.chmod(0o600)
    (link := path.with_name("link.json")).symlink_to(path)
    backup = import_faq(faq_of(PRICE), link).backup
    assert link.is_symlink()
    assert "price" in in_file(path).intents
    assert path.stat().st_mode == backup.stat().st_mode == 0o100600


def test_imports_at_the_same_time_all_arrive(path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda tag: import_faq(faq_of(PRICE | {"tag": tag}), path), "abcd"))
    assert set(in_file(path).intents) == {"hours", *"abcd"}
