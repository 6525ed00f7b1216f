import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.faq.slots import extract
from nlp.formats import read_faq
from tests.nlp.faq.samples import json_with, quick


def phrase(*parts):
    return {
        "data": [{"text": part} if isinstance(part, str) else {"text": part[0], "alias": part[1]} for part in parts]
    }


AGENT = {
    "agent.json": {"language": "en"},
    "entities/city.json": {"name": "city"},
    "entities/city_entries_en.json": [
        {"value": "Seoul", "synonyms": ["Seoul"]},
        {"value": "Busan", "synonyms": ["Pusan"]},
    ],
    "entities/city_entries_ko.json": [{"value": "Seoul", "synonyms": ["서울"]}],
    "intents/trip.json": {
        "name": "Book a trip",
        "webhookUsed": True,
        "responses": [
            {
                "action": "book",
                "affectedContexts": [{"name": "unused", "lifespan": 5}, {"name": "Trip-followup", "lifespan": 2}],
                "parameters": [
                    {"name": "start", "dataType": "@city"},
                    {
                        "name": "goal",
                        "dataType": "@city",
                        "required": True,
                        "prompts": [{"lang": "en", "value": "Where to?"}],
                    },
                    {"name": "day", "dataType": "@sys.date"},
                ],
                "messages": [
                    {"type": "0", "lang": "en", "speech": ["To $goal.original for $5."]},
                    {"type": 0, "lang": "en", "speech": "Book it?"},
                    {"type": 0, "lang": "en", "platform": "slack", "speech": "Slack only"},
                    {"type": 0, "lang": "ko", "speech": "$goal에 갈까요?"},
                    {"type": 2, "lang": "en", "replies": ["Yes"]},
                ],
            }
        ],
    },
    "intents/trip_usersays_en.json": [phrase("from ", ("Seoul", "start"), " to ", ("Busan", "goal"))],
    "intents/trip_usersays_ko.json": [phrase("표 예매")],
    "intents/yes.json": {
        "name": "yes",
        "contexts": ["trip-followup"],
        "responses": [
            {"resetContexts": True, "messages": [{"type": 0, "lang": "en", "speech": "Off to #trip-followup.goal"}]}
        ],
    },
    "intents/yes_usersays_en.json": [phrase("go ahead")],
    "intents/fallback.json": {"name": "Fallback", "fallbackIntent": True},
    "intents/fallback_usersays_en.json": [phrase("sing a song")],
    "intents/old.json": {"name": "Old offer", "priority": -1},
    "intents/old_usersays_en.json": [phrase("any offers")],
}


@pytest.fixture
def export(tmp_path):
    def read(files=AGENT, compression=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / "agent.zip", "w", compression) as archive:
            for name, content in files.items():
                archive.writestr(name, json.dumps(content))
        return read_faq(tmp_path / "agent.zip")

    return read


def test_phrases_and_responses_come_in_every_language(export):
    faq = export()
    assert {tag: intent.patterns for tag, intent in faq.intents.items()} == {
        "oos": ("sing a song",),
        "Book a trip": ("from Seoul to Busan", "표 예매", "from {start} to {goal}"),
        "yes": ("go ahead",),
    }
    assert faq.intents["Book a trip"].responses == {
        "en": ("To {goal} for $5.\n\nBook it?",),
        "ko": ("{goal}에 갈까요?",),
    }


def test_follow_ups_keep_their_context(export):
    trip, yes = map(export().intents.get, ("Book a trip", "yes"))
    assert (trip.context_set, yes.context_filter, yes.context_set) == ("trip-followup", "trip-followup", "")


def test_parameters_become_slots_and_no_action_is_named(export):
    faq = export()
    trip = faq.intents["Book a trip"]
    assert extract(faq, trip, "to pusan from 서울") == {"start": "Seoul", "goal": "Busan"}
    assert (trip.slots["goal"].required, trip.slots["goal"].prompt_in(["en"]), trip.action) == (True, "Where to?", "")


def test_what_was_not_carried_over_is_listed(export):
    warnings = "\n".join(export().warnings)
    for what in ("Fallback", "Old offer", "@sys.date", "Cards", "one platform", "Webhook", "yes: #trip-followup.goal"):
        assert what in warnings


def test_a_folder_and_a_zip_made_from_it_on_a_mac_read_alike(export, tmp_path):
    zipped = {f"my agent/{name}": content for name, content in AGENT.items()}
    faq = export(zipped | {"__MACOSX/my agent/intents/._trip.json": 0})
    zipfile.ZipFile(tmp_path / "agent.zip").extractall(tmp_path / "unpacked")
    assert read_faq(tmp_path / "unpacked") == read_faq(tmp_path / "unpacked/my agent") == faq == export()


def test_a_cx_export_is_refused(export):
    with pytest.raises(InputError, match="nor a Dialogflow ES export"):
        export({"agent.json": {}, "intents/trip/trip.json": {}})


def test_a_compression_that_cannot_be_bounded_is_refused(export):
    with pytest.raises(InputError, match="unusual compression"):
        export(compression=zipfile.ZIP_BZIP2)


_KEYS = [
    "name",
    "responses",
    "messages",
    "speech",
    "parameters",
    "dataType",
    "contexts",
    "userSays",
    "data",
    "text",
    "alias",
]


@quick
@given(st.dictionaries(st.sampled_from(_KEYS), json_with(_KEYS, ["@sys.any", "$hi"])), json_with(_KEYS))
def test_an_intent_of_any_shape_does_not_keep_the_others_out(export, intent, phrases):
    assert (
        "Book a trip" in export(AGENT | {"intents/odd.json": intent, "intents/odd_usersays_en.json": phrases}).intents
    )
