"""Pointing the bot at someone else's question, and correcting what it told them."""

import pytest

from adapters.base import Chat
from bot.knowledge.index import short_id
from tests.bot.community import FAQ, GROUP, Seen


@pytest.fixture
def group(bot):
    bot.ann, bot.bob = bot.member.at(GROUP), bot.person("4", name="Bob").at(GROUP)
    bot.mod = bot.moderator.at(GROUP)
    return bot


def corrects(bot, seen, label):
    """What the member then sees. The moderator gets a toast besides."""
    [payload] = [payload for shown, payload in seen.buttons.items() if label in shown]
    return Seen.of(bot.receive(bot.mod.event("press", name=payload))[0])


@pytest.mark.parametrize("pointer", ["", "/ask"])
def test_a_bare_mention_or_ask_in_reply_answers_that_message_as_its_authors(group, pointer):
    question = group.ann.event("message", "opening hours", addressed=False)
    answer = group.bob.says(pointer, quoted=question)
    assert (answer.text, answer.reply.quoting) == ("From 9 to 5.", question.id)
    assert [(message.person, message.reply) for message in group.log()] == [("telegram:3", "From 9 to 5.")]
    assert "person who asked" in group.bob.presses(answer, "Helped")
    assert "Thanks" in group.ann.presses(answer, "Helped")


def test_a_question_that_was_only_shadowed_gets_its_answer(group):
    group.admin.at(GROUP).says("/listen shadow")
    question = group.ann.event("message", "opening hours", addressed=False)
    assert group.ann.does(question) is None
    assert group.mod.says("", quoted=question).text == "From 9 to 5."


def test_words_beside_the_mention_are_the_question(group):
    assert "Refunds" in group.bob.says("refund my order", quoted=group.ann.event("message", "opening hours"))


def test_faq_in_reply_sends_the_chosen_entry_once_and_puts_likely_ones_first(group):
    question = group.ann.event("message", "where is my parcel")
    listing = group.bob.says("/faq", quoted=question)
    assert "send to Ann" in listing
    assert "person who asked" in group.person("5").at(GROUP).presses(listing, "1")
    answer = group.bob.presses(listing, "1")
    assert (answer.text, answer.reply.quoting) == ("See the tracking page.", question.id)
    assert "no longer applies" in group.bob.presses(listing, "1")


def test_faq_with_a_member_named_sends_them_the_entry(group):
    answer = group.mod.says("/faq refund", member=group.bob.person)
    assert (answer.text, answer.reply.ping_person.id) == ("Refunds take three days.", "4")
    assert "in a group" in group.moderator.says("/faq refund", member=group.bob.person)


def test_a_moderator_presses_a_suggestion_for_a_member_which_labels_it(group):
    group.guesses("about my order", "refund", "shipping", decision="suggest")
    offer = group.ann.says("about my order")
    assert "person who asked" in group.bob.presses(offer, "parcel")
    answer = corrects(group, offer, "parcel")
    assert (answer.text, answer.mode, group.log()[0].label) == ("See the tracking page.", "replace", "shipping")
    assert "Thanks" in group.ann.presses(answer, "Helped")


def test_a_moderator_takes_a_wrong_answer_down_and_puts_the_right_one_in_its_place(group):
    group.guesses("about my order", "refund")
    down = group.mod.presses(group.ann.says("about my order"), "Wrong")
    assert down.mode == "replace" and "took this answer down" in down and "three days" not in down
    assert group.log()[0].helped is False
    assert "only this bot's moderators" in group.bob.presses(down, "Another")
    right = corrects(group, group.mod.presses(down, "Another"), "3")
    assert (right.text, group.log()[0].label) == ("See the tracking page.", "shipping")
    down = group.mod.presses(right, "Wrong")
    assert group.log()[0].label is None
    assert corrects(group, down, "Undo").text == "See the tracking page."


def test_nobody_starts_an_action_in_another_members_name(community, tmp_path):
    (tmp_path / "actions.py").write_text("def close(request):\n    return f'Closed {request.user}'\n")
    closing = {"tag": "close", "patterns": ["close my account", "delete my account"], "action": "close"}
    bot = community({"intents": [*FAQ["intents"], closing]}, actions=tmp_path / "actions.py")
    ann, bob = bot.member.at(GROUP), bot.person("4").at(GROUP)
    for pointer in ("", "/faq close"):
        offer = bob.says(pointer, quoted=ann.event("message", "close my account"))
        assert "Closed" not in offer
        assert ann.presses(offer, "Get the answer").text == "Closed 3"

    bot.moderator.at(GROUP).says("/label close", quoted=ann.event("message", "I am done with this shop"))
    assert "Closed" not in (offer := bot.told())
    assert ann.presses(offer, "Get the answer").text == "Closed 3"


def test_nor_does_anyone_start_the_action_of_this_places_own_version(community, tmp_path):
    (tmp_path / "actions.py").write_text("def close(request):\n    return f'Closed {request.user}'\n")
    elsewhere = {"tag": "ask_us", "patterns": ["close my account"], "responses": ["Ask us."]}
    here = {"tag": "close", "patterns": ["close my account"], "action": "close", "only_in": [GROUP.id]}
    bot = community({"intents": [*FAQ["intents"], elsewhere, here]}, actions=tmp_path / "actions.py")
    bot.guesses("close it", "ask_us")
    ann = bot.member.at(GROUP)

    offer = bot.person("4").at(GROUP).says("", quoted=ann.event("message", "close it"))
    assert "Closed" not in offer and ann.presses(offer, "Get the answer").text == "Closed 3"


def test_no_route_sends_an_entry_to_a_place_that_it_is_not_for(community):
    secret = {"tag": "door", "patterns": ["what is the door code"], "responses": ["4711"], "only_in": ["-300"]}
    bot = community({"intents": [*FAQ["intents"], secret]})
    ann, bot.mod = bot.member.at(GROUP), bot.moderator.at(GROUP)
    question, answer = ann.event("message", "what is the door code"), ann.says("opening hours")
    down, listing = bot.mod.presses(answer, "Wrong"), bot.mod.says("/faq", quoted=question)
    key, door = listing.buttons["1"].split(":")[1], short_id("door")
    shown = [
        down,
        listing,
        bot.mod.presses(down, "Another"),
        bot.mod.says("", quoted=question),
        bot.mod.says("/faq door", quoted=question),
        bot.mod.says(f"/faq {door}", member=ann.person),
        *(bot.mod.forges(f"{press}:{door}") for press in ("open", f"open_for:{key}", "meant:1", "instead:1")),
    ]
    assert not [seen.text for seen in shown if "4711" in seen or "door" in seen]
    assert bot.mod.at(Chat("-300", "-300")).says("/faq door", member=ann.person).text == "4711"
