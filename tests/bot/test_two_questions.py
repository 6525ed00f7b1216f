import pytest

from tests.bot.community import FAQ, GROUP

BOTH = "this, and also that"
HOURS, REFUND = "When are you open?\nFrom 9 to 5.", "how do I get a refund\nRefunds take three days."
COUNT = {"count": {"entity": "number", "required": True}}
MORE = [
    {"tag": "times", "patterns": ["business times"], "responses": ["From 9 to 5."]},
    {"tag": "stock", "patterns": ["is it in stock"], "responses": ["{count} are ready."], "slots": COUNT},
    {"tag": "order", "patterns": ["order some"], "responses": ["Ordered {count}."], "slots": COUNT},
    {"tag": "club", "patterns": ["is there a club"], "responses": ["Want to join?"], "context_set": "club"},
    {"tag": "join", "patterns": ["sure"], "responses": ["Welcome!"], "context_filter": "club"},
    {"tag": "queue", "patterns": ["how long is the queue"], "action": "queue"},
]


@pytest.fixture
def bot(community, tmp_path):
    (tmp_path / "actions.py").write_text("def queue(request):\n    return 'Three people.'\n")
    return community({"intents": FAQ["intents"] + MORE}, actions=tmp_path / "actions.py")


def asks(bot, first, second):
    bot.guesses(BOTH, first, also=(second,))
    return bot.member.says(BOTH)


def test_two_questions_get_one_reply_with_both_answers_and_count_as_two(bot):
    answer = asks(bot, "hours", "refund")
    assert answer.text == f"{HOURS}\n\n{REFUND}"
    bot.member.presses(answer, "Helped")
    [message] = bot.log()
    assert (message.intent, message.helped, message.reply) == ("hours", True, answer.reply.text)
    stats = bot.moderator.says("/stats")
    assert "Questions: 2," in stats and "Rated answers: 1," in stats and "refund" in stats


@pytest.mark.parametrize(
    ("first", "second"),
    [("hours", "hours"), ("hours", "times"), ("hours", "greeting"), ("greeting", "hours"), ("hours", "removed")],
)
def test_nothing_is_said_twice_and_small_talk_gives_way(bot, first, second):
    assert asks(bot, first, second).text == "From 9 to 5."
    assert bot.log()[0].intent == "hours"


@pytest.mark.parametrize("tags", [("hours", "stock"), ("stock", "hours")])
def test_a_slot_is_asked_for_after_the_whole_answer(bot, tags):
    assert asks(bot, *tags).text == f"{HOURS}\n\nis it in stock\nWhich count?"
    assert bot.member.says("12").text == "12 are ready."


def test_only_one_slot_is_asked_for_at_a_time(bot):
    assert asks(bot, "order", "stock").text == "order some\nWhich count?"
    assert bot.member.says("12").text == "Ordered 12."


@pytest.mark.parametrize("tags", [("club", "hours"), ("hours", "club")])
def test_either_answer_may_set_the_context(bot, tags):
    asks(bot, *tags)
    assert bot.member.says("sure").text == "Welcome!"


def test_an_action_gives_its_part(bot):
    assert asks(bot, "hours", "queue").text == f"{HOURS}\n\nhow long is the queue\nThree people."
    assert bot.log()[0].reply.endswith("Three people.")


def test_overheard_talk_gets_only_the_first_answer(bot):
    bot.admin.at(GROUP).says("/listen on")
    bot.guesses(BOTH, "hours", certain=True, also=("refund",))
    assert bot.member.at(GROUP).chats(BOTH).text == "From 9 to 5."
