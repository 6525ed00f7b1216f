"""A moderator answers a member by hand, and one action makes that the bot's answer."""

from dataclasses import replace

import pytest

from tests.bot.community import GROUP

QUESTION = "does anyone know if the kettle works abroad?"
ANSWER = "It takes 110 to 240 volts, so it works anywhere."
TITLE = "Which voltage do kettles need?"


@pytest.fixture
def bot(bot):
    bot.admin.at(GROUP).says("/listen on")
    return bot


def answered_by_hand(bot, question=QUESTION, answer=ANSWER):
    asked = bot.member.at(GROUP).event("message", question, addressed=False)
    bot.member.does(asked)
    reply = bot.moderator.at(GROUP).event("message", answer, addressed=False, quoted=asked)
    assert bot.moderator.does(reply) is None
    return reply


@pytest.mark.parametrize("nested", [False, True], ids=["in reply", "from the message menu"])
def test_teach_saves_the_answer_under_a_title_and_labels_its_question(bot, nested):
    reply = answered_by_hand(bot, "kettle gets no power abroad")
    offer = bot.admin.at(GROUP).says("/teach", quoted=reply if nested else replace(reply, quoted=None))
    assert ANSWER in offer and "no power abroad" in offer and len(bot.app.kb.current.faq.intents) == 4

    assert "member's own words" in bot.admin.says("Kettle gets no power abroad!")
    bot.admin.says(TITLE)
    bot.settle()

    intent = bot.app.kb.current.faq.intents[bot.log()[0].label]
    assert intent.patterns == (TITLE,) and intent.title_in(["en"]) == TITLE
    assert bot.person("9").says("my kettle gets no power abroad").text == ANSWER


def test_an_intent_that_covers_it_is_shown_first_and_takes_the_label(bot):
    reply = answered_by_hand(bot, "any way to get a refund for this?", "Sure, we refund within three days.")
    offer = bot.moderator.at(GROUP).says("/teach", quoted=reply)

    assert offer.text.startswith("The FAQ may cover this") and "Refunds take three days." in offer
    bot.moderator.presses(offer, "Use refund")
    assert bot.log()[0].label == "refund" and len(bot.app.kb.current.faq.intents) == 4


def test_a_members_words_cannot_be_saved_or_quoted_in_an_answer(bot):
    reply = answered_by_hand(bot, answer=f"> if the kettle works abroad\n@ann {ANSWER}")

    assert "Only a moderator's own words" in bot.moderator.at(GROUP).says("/teach", quoted=reply.quoted)
    offer = bot.moderator.at(GROUP).says(f"/teach {TITLE}", quoted=reply)
    bot.moderator.presses(offer, "Save as")
    assert bot.person("9").says(TITLE).text == ANSWER


def test_a_reply_to_a_missed_question_waits_on_its_card_for_a_tap(bot):
    answered_by_hand(bot)
    assert ANSWER not in bot.person("9").says("does the kettle work abroad")

    card = bot.admin.says("/review")
    assert QUESTION in card and ANSWER in card
    bot.admin.presses(card, "Save that answer")
    bot.admin.says(TITLE)
    assert bot.person("9").says(QUESTION).text == ANSWER


def test_chatter_a_question_back_and_a_chat_where_the_bot_does_not_listen_leave_no_answer(bot):
    answered_by_hand(bot, "qwzx vbnk", "It is raining where I am.")
    answered_by_hand(bot, answer="Which country do you mean?")
    bot.admin.at(GROUP).says("/listen off")
    answered_by_hand(bot, "is the toaster loud?")

    assert not any("qwzx" in one.text or "toaster" in one.text for one in bot.log())
    assert not any(card.answer for card in bot.app.review.queue("telegram:1"))


@pytest.mark.parametrize("who", ["member", "moderator"])
def test_the_answer_goes_when_either_of_them_is_forgotten(bot, who):
    answered_by_hand(bot)
    question, person = bot.log()[0].id, getattr(bot, who)
    assert bot.app.review.team_answer(question) == ANSWER

    person.presses(person.says("/forget"), "Yes, erase")
    assert not bot.app.review.team_answer(question)
