"""FAQs for tests: written out, or drawn at random."""

import json

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from nlp.faq.reading import parse_faq

quick = settings(
    max_examples=50, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


def faq_of(*intents, **top):
    return parsed({"intents": list(intents), **top})


def parsed(document):
    return parse_faq(json.dumps(document).encode(), "intents.json")


def strings_of(pieces, max_size=8):
    """Random characters seldom meet the few that a parser cares about, so those are drawn as often as the rest."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=max_size).map("".join)


texts = strings_of([*"\"',;\t\n\r =+-@|{}\\\x00\x1b\ufffe한中", "_x000D_", "_x005F_", "#N/A", "question", "007"])
_words = texts.map(lambda text: f"{text}w")
_languages = st.sampled_from(["default", "en", "ko", "pt-BR", "fil"])
_intents = st.fixed_dictionaries(
    {"tag": _words, "patterns": st.lists(texts, max_size=3)},
    optional={
        "responses": st.lists(texts, max_size=3) | st.dictionaries(_languages, st.lists(texts, max_size=2)),
        "title": texts,
        "small_talk": st.booleans(),
        "context_set": texts,
        "context_filter": texts,
        "slots": st.just({"n": {"entity": "number", "required": True, "prompt": {"ko": "몇 개요?"}}}),
        "note": texts,
    },
)
faqs = st.builds(
    lambda intents, values: faq_of(*intents, {"tag": "last", "patterns": ["bye"]}, entities={"thing": values}),
    st.lists(_intents, max_size=3),
    st.dictionaries(_words, st.lists(texts, max_size=2), max_size=2),
)


def json_with(keys, words=()):
    """Any JSON whose objects have these keys."""
    leaves = st.sampled_from([None, True, 0, -1, 1.5, "", " ", "hi", "{x}", *words])
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=4),
        max_leaves=10,
    )
