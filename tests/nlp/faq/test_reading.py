import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.faq import decoding
from nlp.faq.intents import Example
from nlp.faq.reading import parse_faq
from nlp.faq.writing import dump_faq
from tests.nlp.faq.samples import faq_of, faqs, json_with, parsed, quick

HOURS = {"tag": "hours", "patterns": ["when do you open", "몇 시에 문을 여나요"], "responses": ["At nine."]}


def reread(faq):
    return parse_faq(dump_faq(faq).encode(), "again.json")


def test_a_file_with_one_intent_and_one_pattern_serves():
    faq = faq_of({"tag": "hours", "patterns": ["when"], "responses": ["At nine."]})
    assert faq.examples() == [Example("when", "hours")]
    assert faq.intents["hours"].responses_in(["en"]) == ("At nine.",)
    assert faq.warnings == ()


@pytest.mark.parametrize(
    "document",
    [
        [{"intents": [HOURS]}],
        [HOURS],
        {"Intents": [{"Tag": "hours", "Patterns": HOURS["patterns"], "Responses": ["At nine."]}]},
        {"intents": {"hours": {"patterns": HOURS["patterns"], "responses": ["At nine."]}}},
        {"intents": [{"intent": "hours", "text": HOURS["patterns"], "responses": "At nine."}]},
        {"intents": [HOURS | {"tag": " hours "}]},
        {"intents": [HOURS | {"patterns": ["", " when do you open ", None, "몇 시에 문을 여나요", "  "]}]},
        {"intents": [HOURS | {"patterns": {"en": ["when do you open"], "ko": "몇 시에 문을 여나요"}}]},
        {"intents": [HOURS | {"responses": [{"text": "At nine."}, ""]}]},
        {"intents": [{}, None, HOURS, {"tag": "", "patterns": [""], "responses": [""]}]},
        {"intents": [HOURS | {"patterns": HOURS["patterns"][:1]}, HOURS]},
    ],
)
def test_other_bots_shapes_read_like_the_plain_one(document):
    assert parsed(document) == faq_of(HOURS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949"])
def test_encodings_and_windows_line_ends_make_no_difference(encoding):
    text = json.dumps({"intents": [HOURS]}, ensure_ascii=False, indent=2).replace("\n", "\r\n")
    assert parse_faq(text.encode(encoding), "intents.json") == faq_of(HOURS)


def test_one_damaged_byte_is_refused_instead_of_garbling_every_other_letter():
    data = json.dumps({"intents": [HOURS]}, ensure_ascii=False).encode().replace(b"nine", b"n\x81ne")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        parse_faq(data, "intents.json")


def test_duplicate_tags_merge_and_lose_nothing():
    faq = faq_of(
        HOURS, {"tag": "hours", "patterns": ["opening times"], "responses": ["Nine to five."], "title": "Hours"}
    )
    hours = faq.intents["hours"]
    assert hours.patterns == (*HOURS["patterns"], "opening times")
    assert hours.responses_in([]) == ("At nine.", "Nine to five.")
    assert hours.title_in([]) == "Hours"


def test_a_list_that_stands_twice_in_one_intent_is_joined():
    faq = parse_faq(b'{"intents": [{"tag": "a", "patterns": ["x"], "patterns": ["y"]}]}', "intents.json")
    assert faq.intents["a"].patterns == ("x", "y")


def test_tags_keep_their_spaces_and_may_be_numbers():
    assert list(faq_of(HOURS | {"tag": "opening  hours"}, HOURS | {"tag": 7}).intents) == ["opening hours", "7"]


@pytest.mark.parametrize("responses", [{}, {"responses": ""}, {"responses": [" "]}, {"responses": None}])
def test_an_intent_without_a_response_is_flagged(responses):
    faq = faq_of({"tag": "hours", "patterns": ["when"], **responses})
    assert faq.intents["hours"].responses_in(["en"]) == ()
    assert faq.warnings == ('Intent "hours" has no response, so its questions are treated as unknown.',)


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"patterns": ["When do you OPEN?"]}, 'stands under both "hours" and "other"'),
        ({"patterns": []}, '"other" has no pattern'),
        ({"tag": "Hours."}, '"hours" and "Hours." are two intents'),
        ({"tag": None}, 'Intent 2 has no tag, so it is called "x"'),
        ({"context_filter": "order"}, 'the context "order", which no intent sets'),
        ({"entities": [{"entity": "HUMAN"}]}, '"entities" is ignored'),
        ({"slots": ["city"]}, '"slots" is ignored'),
        ({"slots": {"to": "city"}}, 'there is no entity "city"'),
        ({"action": "os.system"}, '"action" is ignored'),
        ({"action": "__import__"}, '"action" is ignored'),
        ({"context_set": ["a", "b"]}, "it should be one name"),
        ({"title": {"not a language": "x"}}, "not a language code"),
    ],
)
def test_lesser_faults_are_warnings(keys, warning):
    faq = faq_of(HOURS, {"tag": "other", "patterns": ["x"], "responses": ["y"]} | keys)
    assert len(faq.warnings) == 1
    assert warning in faq.warnings[0]


def test_a_pattern_may_stand_under_two_tags_in_different_contexts():
    yes = {"patterns": ["yes"], "responses": ["Done."]}
    faq = faq_of(HOURS | {"context_set": ["visit"]}, yes | {"tag": "a"}, yes | {"tag": "b", "context_filter": "visit"})
    assert faq.warnings == ()
    assert [intent.context_set for intent in faq.intents.values()] == ["visit", None, None]


def test_a_large_faulty_file_gives_a_short_list_of_warnings():
    faq = faq_of(*({"tag": f"t{number}", "patterns": ["same"]} for number in range(200)))
    assert faq.warnings[0].startswith("200 intents have no response")
    assert faq.warnings[50:] == ("There are 150 more warnings.",)


@pytest.mark.parametrize("context", [[""], ["a", "b"], "a", {"in": "", "out": "x", "clear": False}])
def test_unknown_keys_are_silent_and_survive_writing(context):
    faq = faq_of(HOURS | {"context": context, "extension": {"function": ""}}, author="Mina")
    assert faq.warnings == ()
    written = json.loads(dump_faq(faq))
    assert written == {"author": "Mina", "intents": [HOURS | {"context": context, "extension": {"function": ""}}]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"intents": [\n{"tag": "a"},\n]}', r", line \d, column \d+: .*remove the comma"),
        ('{"intents": [\n{"tag": "a"}\n{"tag": "b"}]}', ", line 3, column 1: .*comma or bracket is missing"),
        ("{“intents”: []}", ", line 1, column 2: .*straight double quotes"),
        ('// mine\n{"intents": []}', ".*comments are not allowed"),
        ('```json\n{"intents": []}\n```', ".*remove the lines with ```"),
        ('{"intents": [{"tag": "C:\\games"}]}', ".*backslash"),
        ('{"intents": [', ".*ends too early"),
        (" \n", " is empty"),
        ('{"faq": 1}', ' has no "intents" list'),
        ('{"intents": [{"tag": "a", "patterns": [" "]}]}', ' has no usable pattern. Intent "a" has no pattern'),
        ('{"intents": [{"tag": "a", "tag": "b"}]}', ': "tag" stands twice'),
        ('{"format_version": 2, "intents": []}', " was written for a newer Myna"),
        pytest.param("[" * 60 + "]" * 60, " is nested deeper", id="deep"),
        pytest.param("[" * 100_000, " is nested deeper", id="very deep"),
        pytest.param(json.dumps([HOURS | {"responses": "x" * 20_001}]), ".*limit of 20,000", id="long response"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_with_its_name_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=rf"^faq\.json{message}"):
        parse_faq(text.encode(), "faq.json")


def test_an_oversized_file_is_refused():
    with pytest.raises(InputError, match="limit of 50 MB"):
        parse_faq(bytes(decoding.MAX_BYTES + 1), "faq.json")


def test_what_no_database_can_store_is_dropped():
    faq = faq_of(HOURS | {"responses": ["a\x00b\ud83d 😀 \\u0000"]})
    assert faq.intents["hours"].responses_in([]) == ("ab 😀 \\u0000",)


@pytest.mark.parametrize(
    ("keys", "small_talk"),
    [
        ({"tag": "Greetings"}, True),
        ({"tag": "thank_you"}, True),
        ({"tag": "인사"}, True),
        ({"tag": "greeting_cards"}, False),
        ({"tag": "hello", "small_talk": False}, False),
        ({"small_talk": True}, True),
    ],
)
def test_small_talk_is_known_by_its_tag_unless_the_file_says_otherwise(keys, small_talk):
    [intent] = reread(faq_of(HOURS | keys)).intents.values()
    assert intent.small_talk is small_talk


def test_a_title_falls_back_on_a_pattern_in_the_askers_language_and_never_on_the_tag():
    intents = faq_of(HOURS, {"tag": "stub"}, HOURS | {"tag": "titled", "title": {"en": "Hours", "ko": "시간"}}).intents
    assert intents["hours"].title_in(["ko"]) == "몇 시에 문을 여나요"
    assert intents["hours"].title_in(["zh"]) == "when do you open"
    assert intents["titled"].title_in(["ko"]) == "시간"
    assert intents["stub"].title_in(["en"]) == ""


@quick
@given(faqs)
def test_writing_and_reading_again_changes_nothing(faq):
    assert replace(reread(faq), warnings=()) == replace(faq, warnings=())


_KEYS = [
    "tag",
    "patterns",
    "text",
    "responses",
    "title",
    "slots",
    "entity",
    "values",
    "regex",
    "context_set",
    "en",
    "x",
]


@quick
@given(st.dictionaries(st.sampled_from(_KEYS), json_with(_KEYS)), json_with(_KEYS, ["("]))
def test_keys_of_any_shape_never_keep_the_rest_from_serving(entry, entities):
    faq = faq_of(HOURS, entry, entities=entities)
    assert Example("when do you open", "hours") in faq.examples()
    assert set(reread(faq).examples()) >= set(faq.examples())


@quick
@given(st.data())
def test_damaged_bytes_give_an_faq_or_a_clear_error(data):
    good = json.dumps({"intents": [HOURS]}, ensure_ascii=False).encode()
    place = data.draw(st.integers(0, len(good)))
    with suppress(InputError):
        assert parse_faq(good[:place] + data.draw(st.binary(max_size=4)) + good[place + 1 :], "faq.json").examples()
