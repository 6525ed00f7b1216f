import shutil
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nlp import InputError
from nlp.faq.slots import extract
from nlp.formats import read_faq
from tests.nlp.faq.samples import json_with, quick

PROJECT = {
    "data/nlu.yml": """
nlu:
- intent: faq/hours
  examples: |
    - when do you open
- intent: visit
  examples: |
    - I am in [Seoul](city)
    - coming from [NYC]{"entity": "city", "value": "New York"} today
- intent: refund
  examples:
  - text: money back
    metadata: {mood: cross}
- intent: yes
  examples: |
    - sure
- synonym: New York
  examples: |
    - Big Apple
- lookup: city
  examples: |
    - Busan
- regex: ticket
  examples: |
    - T\\d{3}
""",
    "data/flows.yml": """
rules:
- rule: visit
  steps: [{intent: visit}, {action: utter_welcome}, {action: utter_map}]
stories:
- story: refund
  steps: [{intent: refund}, {action: action_find_order}, {action: utter_sure}, {intent: yes}, {action: utter_refunded}]
""",
    "domain.yml": """
responses:
  utter_faq/hours: [{text: At nine.}, {text: Nine!, channel: slack}]
  utter_welcome: [{text: "Hello, {city}!"}, {text: Welcome!}]
  utter_map: &map [{text: "Our map:", image: "https://example.org/map.png"}]
  utter_map_again: *map
  utter_ask_city: [{text: Which city?}]
  utter_sure: [{text: "Refund {amount}?", buttons: [{title: Yes, payload: /yes}]}]
  utter_refunded: [{text: Refunded.}]
actions: [action_find_order]
forms: {order_form: {required_slots: [ticket]}}
""",
    "deploy/chart.yaml": "{{ not: yaml",
    "tests/test_nlu.yml": "nlu: [{intent: held_out, examples: '- unseen'}]",
}


@pytest.fixture
def project(tmp_path):
    for name, text in PROJECT.items():
        (path := tmp_path / "bot" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "bot"


def test_examples_lose_their_annotations(project):
    assert {tag: intent.patterns for tag, intent in read_faq(project).intents.items()} == {
        "faq/hours": ("when do you open",),
        "visit": ("I am in Seoul", "coming from NYC today"),
        "refund": ("money back",),
        "yes": ("sure",),
    }


def test_responses_come_from_names_rules_and_stories(project):
    the_map = "Our map:\nhttps://example.org/map.png"
    assert {tag: intent.responses_in([]) for tag, intent in read_faq(project).intents.items()} == {
        "faq/hours": ("At nine.",),
        "visit": (f"Hello, {{city}}!\n\n{the_map}", f"Welcome!\n\n{the_map}"),
        "refund": ("Refund {amount}?",),
        "yes": (),
    }


def test_an_entity_that_a_response_uses_becomes_a_slot(project):
    faq = read_faq(project)
    visit = faq.intents["visit"]
    assert visit.slots["city"].prompt_in([]) == "Which city?"
    found = [extract(faq, visit, text)["city"] for text in ("the big apple", "nyc", "busan")]
    assert found == ["New York", "New York", "Busan"]
    assert [mention.value for mention in faq.entities["ticket"].find("see T123")] == ["T123"]


def test_what_was_not_carried_over_is_listed(project):
    warnings = "\n".join(read_faq(project).warnings)
    for name in (
        "utter_faq/hours",
        "utter_sure",
        "refund: {amount}",
        "yes",
        "utter_refunded",
        "order_form",
        "action_find_order",
    ):
        assert f'"{name}"' in warnings


def test_a_zip_reads_like_its_folder(project):
    shutil.make_archive(str(project), "zip", project.parent, project.name)
    assert read_faq(project.with_suffix(".zip")) == read_faq(project)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nlu:\n- intent: a\n\texamples: x", r"nlu\.yml, line 3: not valid YAML: indent with spaces"),
        ("nlu: " + "[" * 100_000, "nest"),
        ("nlu: " + "[" * 60 + "]" * 60, "nested deeper"),
        ("nlu: &a0 [x]\n" + "".join(f"k{n}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)), "aliases written out"),
        ("nlu: &a [*a]", "recursive"),
        ("nlu: !!python/object/apply:builtins.print [x]", "no question or answer"),
        ("language: en", "neither a Rasa project"),
    ],
    ids=["tab", "very deep", "deep", "aliases", "cycle", "python tag", "not rasa"],
)
def test_faulty_yaml_is_refused(tmp_path, text, message):
    (tmp_path / "nlu.yml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_faq(tmp_path / "nlu.yml")


_KEYS = ["intent", "examples", "text", "steps", "action", "or", "synonym", "lookup", "regex", "utter_hi"]


@quick
@given(
    st.dictionaries(
        st.sampled_from(["nlu", "responses", "rules", "forms", "actions"]), json_with(_KEYS, ["- [a](b)", "utter_hi"])
    )
)
def test_sections_of_any_shape_give_an_faq_or_a_clear_error(project, document):
    (project / "more.yml").write_text(yaml.safe_dump(document))
    with suppress(InputError):
        assert "visit" in read_faq(project).intents
