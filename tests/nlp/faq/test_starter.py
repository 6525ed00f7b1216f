import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from nlp.faq.reading import parse_faq
from nlp.faq.starter import is_starter, stamp
from nlp.language import languages
from tests.nlp.faq.samples import faq_of, parsed

ROOT = Path(__file__).parents[3]
STARTER = (ROOT / "intents.json").read_bytes()
SCHEMA = json.loads((ROOT / "intents.schema.json").read_bytes())
EXAMPLES = re.findall(r"```json\n(.*?)```", (ROOT / "docs/intents.md").read_text(encoding="utf-8"), re.DOTALL)

# In a clone, intents.json is the owner's to edit.
unedited = pytest.mark.skipif(not is_starter(parse_faq(STARTER, "intents.json")), reason="the starter was edited")


@unedited
def test_the_starter_follows_the_schema_and_has_no_warnings():
    Draft7Validator.check_schema(SCHEMA)
    Draft7Validator(SCHEMA).validate(json.loads(STARTER))
    assert parse_faq(STARTER, "intents.json").warnings == ()


@unedited
def test_the_starter_asks_and_answers_in_three_languages():
    for intent in parse_faq(STARTER, "intents.json").intents.values():
        assert set(intent.responses) == set(intent.title) == {"en", "ko", "zh"}
        assert {languages(pattern)[0] for pattern in intent.patterns} >= {"en", "ko", "zh"}


def test_an_edit_ends_being_the_starter_but_saving_in_another_layout_does_not(tmp_path):
    path = tmp_path / "intents.json"
    path.write_text(
        '{"starter_fingerprint": "0000", "intents": [{"tag": "a", "patterns": ["hi"], "responses": "Hey"}]}'
    )
    stamp(path)
    document = json.loads(path.read_text())
    assert is_starter(parse_faq(json.dumps(document, indent=8).encode("utf-16"), path.name))
    assert not is_starter(parse_faq(path.read_bytes().replace(b"Hey", b"Hello"), path.name))
    assert not is_starter(faq_of(*document["intents"]))


@pytest.mark.parametrize(
    "intent",
    [
        {"patterns": ["x"]},
        {"tag": "a", "patterns": 5},
        {"tag": "a", "responses": {"English": ["x"]}},
        {"tag": "a", "action": "os.system"},
    ],
)
def test_the_schema_points_out_mistakes(intent):
    assert not Draft7Validator(SCHEMA).is_valid({"intents": [intent]})


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_examples_follow_the_schema_and_have_no_warnings(example):
    document = json.loads(example)
    if "intents" not in document:
        document = {"intents": document if isinstance(document, list) else [document]}
    Draft7Validator(SCHEMA).validate(document)
    assert parsed(document).warnings == ()
