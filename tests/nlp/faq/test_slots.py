import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.faq.numbers import find_numbers
from nlp.faq.slots import EXAMPLES_PER_INTENT, expand, extract, fill
from tests.nlp.faq.samples import faq_of, quick, strings_of

FAQ = faq_of(
    {"tag": "translate", "patterns": ["{thing}가 {language}로 뭐야?", "{thing}用{language}怎么说"]},
    {
        "tag": "trip",
        "patterns": ["from {origin} to {goal}", "{origin}에서 {goal}까지", "从{origin}到{goal}"],
        "slots": {"origin": "city", "goal": "city"},
    },
    {"tag": "order", "patterns": ["where is order {order}", "send {count} more"], "slots": {"count": "number"}},
    {"tag": "search", "patterns": ["look up {topic} for me", "{topic} 검색해줘"], "slots": {"topic": "text"}},
    {"tag": "braces", "patterns": ["what does {this} or {} mean"]},
    entities={
        "thing": {"사과": ["苹果"], "책": [], "배": []},
        "language": {"영어": ["英语"], "한글": []},
        "city": {"Seoul": ["서울", "首尔"], "Busan": ["부산", "釜山"], "York": [], "New York": ["NYC"]},
        "order": {"regex": r"\b[A-Z]-\d{4}\b", "examples": ["A-1042"]},
    },
)


def test_a_pattern_expands_with_values_in_its_language_and_the_right_particles():
    texts = expand(FAQ, FAQ.intents["translate"])
    assert {"사과가 영어로 뭐야?", "책이 한글로 뭐야?", "苹果用英语怎么说"} <= set(texts)
    assert len(texts) == 3 * 2 + 1


def test_undeclared_braces_stay_in_a_pattern():
    assert expand(FAQ, FAQ.intents["braces"]) == ("what does {this} or {} mean",)


def test_expansion_is_bounded_and_still_uses_every_pattern():
    values = [f"v{number}" for number in range(1000)]
    patterns = [f"p{number} {{a}} {{b}} {{c}}" for number in range(30)]
    examples = faq_of({"tag": "t", "patterns": patterns}, entities=dict.fromkeys("abc", values)).examples()
    assert len(examples) <= EXAMPLES_PER_INTENT
    assert len({example.text.split()[0] for example in examples}) == 30


@pytest.mark.parametrize(
    ("tag", "message", "values"),
    [
        ("translate", "책이 영어로 뭐야?", {"thing": "책", "language": "영어"}),
        ("translate", "请问苹果用英语怎么说？", {"thing": "사과", "language": "영어"}),
        ("translate", "택배 배송이 영어로 뭐야", {"language": "영어"}),
        ("trip", "to nyc from SEOUL please", {"origin": "Seoul", "goal": "New York"}),
        ("trip", "I want to go to New York", {"goal": "New York"}),
        ("trip", "Yorkshire pudding", {}),
        ("trip", "부산까지 서울에서 가요", {"origin": "Seoul", "goal": "Busan"}),
        ("trip", "从釜山到首尔", {"origin": "Busan", "goal": "Seoul"}),
        ("order", "is Ｂ-２２７１ on its way?", {"order": "B-2271"}),
        ("order", "B-2271번 주문 3개 더", {"order": "B-2271", "count": "3"}),
        ("search", "Please look up Night Trains for me!", {"topic": "Night Trains"}),
        ("search", "야간 열차 검색해줘", {"topic": "야간 열차"}),
        ("search", "can you find something", {}),
        ("braces", "what does Seoul mean", {}),
    ],
)
def test_values_are_taken_from_a_message(tag, message, values):
    assert extract(FAQ, FAQ.intents[tag], message) == values


def test_a_bare_reply_fills_the_slot_that_was_asked_for():
    assert extract(FAQ, FAQ.intents["trip"], "busan", asked="goal") == {"goal": "Busan"}
    assert extract(FAQ, FAQ.intents["search"], " night  trains ", asked="topic") == {"topic": "night trains"}
    assert extract(FAQ, FAQ.intents["trip"], "no idea", asked="goal") == {}


def test_a_title_shows_no_slot_name():
    assert FAQ.intents["trip"].title_in(["en"]) == "from … to …"


@pytest.mark.parametrize(
    ("word", "filled"), [("부산", "부산으로 부산을"), ("서울", "서울로 서울을"), ("대구", "대구로 대구를")]
)
def test_a_korean_particle_follows_the_value(word, filled):
    assert fill("{x}로 {x}을", {"x": word}) == filled


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("3 or 4.5, maybe -2", ["3", "4.5", "-2"]),
        ("1,000 and 1,5 and 1.234,50", ["1000", "1.5", "1234.50"]),
        ("5-7 days", ["5", "7"]),
        ("version 1.2.3 of mp3", []),
        ("two tickets, but which one", ["2"]),
        ("twenty-one or two hundred", []),
        ("1만 5천원", ["15000"]),
        ("두 명이요", ["2"]),
        ("한국 세상", []),
        ("二十五个", ["25"]),
        ("一百零五元", ["105"]),
        ("一百五元", ["150"]),
        ("两万五", ["25000"]),
        ("一起去", []),
    ],
)
def test_numbers_are_read_as_people_write_them(text, numbers):
    assert [value for _, _, value in find_numbers(text)] == numbers


def test_a_faulty_expression_is_a_warning_and_none_can_hang():
    intent = {"tag": "t", "patterns": ["{code}!"], "responses": ["ok"]}
    assert '"regex" is ignored' in faq_of(intent, entities={"code": {"regex": "("}}).warnings[0]
    faq = faq_of(intent, entities={"code": {"regex": "(a+)+$"}})
    assert extract(faq, faq.intents["t"], "a" * 4000 + "b") == {}


@quick
@given(st.integers(0, 10**12), st.sampled_from(["{}", "{:,}"]))
def test_any_whole_number_is_found(number, style):
    assert extract(FAQ, FAQ.intents["order"], f"send {style.format(number)} more") == {"count": str(number)}


@quick
@given(strings_of(["Seoul", " to ", "부산", "İ", "1", ",", ".", "만", "十", "A-1042", "look up ", " for me", "\ud83d"]))
def test_any_message_gives_only_declared_slots_and_known_values(message):
    for intent in FAQ.intents.values():
        values = extract(FAQ, intent, message)
        assert values.keys() <= intent.slots.keys()
        assert all(values.values())
    assert set(extract(FAQ, FAQ.intents["trip"], message).values()) <= FAQ.entities["city"].values.keys()
