"""Answers that are kept to some places, or to a time."""

from datetime import date, timedelta

import pytest

from adapters.base import Chat, Event
from bot.commands import routing
from tests.bot.community import FAQ, GROUP

OTHER = Chat("-200", community="-200")
CHANNEL, THREAD, GENERAL = Chat("60", "9"), Chat("61", "9", parent="60"), Chat("50", "9")
REFUND = "Refunds take three days."


def limited(*more, **keys):
    intents = [intent | keys if intent["tag"] == "refund" else intent for intent in FAQ["intents"]]
    return {"intents": [*intents, *more]}


def day(offset):
    return (date.today() + timedelta(offset)).isoformat()


def gets_it(someone):
    return someone.says("how do I get a refund").text.endswith(REFUND)


def test_elsewhere_it_is_not_answered_suggested_listed_or_completed(community):
    bot = community(limited(only_in=[-100]))
    here, there = bot.member.at(GROUP), bot.member.at(OTHER)
    bot.guesses("my order", "refund", "shipping", decision="suggest")

    def completed(someone):
        return str(routing.complete(bot.app, someone.event("command", "refund", name="faq")))

    assert gets_it(here) and "refund" in here.says("/faq") and "refund" in completed(here)
    offer = here.says("my order")
    assert "how do I get a refund" in offer.buttons
    assert not gets_it(there) and "refund" not in completed(there)
    assert "refund" not in there.says("/faq") and "refund" not in there.says("/faq money back")
    assert "refund" not in str(there.says("my order").buttons)
    assert REFUND not in there.presses(offer, "how do I get a refund")


def test_its_question_does_not_get_the_runner_ups_answer(community):
    bot = community(limited(only_in=[-100]))
    bot.guesses("money for my parcel", "refund", "shipping")
    assert "don't know" in bot.member.at(OTHER).says("money for my parcel")
    bot.guesses("refund? and parcel?", "refund", also=("shipping",))
    assert bot.member.at(OTHER).says("refund? and parcel?").text == "See the tracking page."


def test_it_is_not_given_to_someone_who_is_overheard_elsewhere(community):
    bot = community(limited(only_in=[-100]))
    for chat in (GROUP, OTHER):
        bot.admin.at(chat).says("/listen on")
    assert bot.member.at(GROUP).chats("can I get a refund") and not bot.member.at(OTHER).chats("can I get a refund")


@pytest.mark.parametrize(("place", "expected"), [(9, [True, True, True]), ("60", [True, True, False])])
def test_a_server_includes_its_channels_and_a_channel_its_threads(community, place, expected):
    member = community(limited(only_in=[place])).person("3", "discord")
    assert [gets_it(member.at(chat)) for chat in (CHANNEL, THREAD, GENERAL)] == expected


def test_in_private_it_answers_only_members_of_its_places(community):
    bot = community(limited(only_in=[-300, -100]))
    bot.outbox.members.add(("-100", "3"))
    stranger = bot.person("4")
    assert gets_it(bot.member) and "refund" in bot.member.says("/faq")
    assert not gets_it(stranger) and "refund" not in stranger.says("/faq")


def test_it_follows_a_group_to_its_new_id(community):
    bot = community(limited(only_in=[-100]))
    bot.receive(Event("telegram", "m", "moved", GROUP, bot.member.person, "-1009"))
    bot.restart()
    bot.outbox.members.add(("-1009", "3"))
    assert gets_it(bot.member.at(Chat("-1009", "-1009"))) and gets_it(bot.member)


@pytest.mark.parametrize(
    ("keys", "answers"),
    [
        ({"until": day(0)}, True),
        ({"until": day(-1)}, False),
        ({"until": "soon"}, False),
        ({"only_in": [-100, "x"]}, False),
    ],
)
def test_it_answers_through_its_last_day_and_never_with_an_unreadable_limit(community, keys, answers):
    member = community(limited(**keys)).member.at(GROUP)
    assert gets_it(member) == answers == ("refund" in member.says("/faq"))


def test_each_place_gets_its_own_version_of_an_answer(community):
    patterns = FAQ["intents"][2]["patterns"]
    bot = community(limited({"tag": "club", "patterns": patterns, "responses": ["At once."], "only_in": [-100]}))
    for question in ("can I get a refund", "how do I get a refund for my order?"):
        assert bot.member.at(GROUP).says(question).text == "At once."
        assert bot.member.at(OTHER).says(question).text == REFUND


def test_a_moderator_sets_and_lifts_both_with_commands(bot):
    moderator, there = bot.moderator.at(GROUP), bot.member.at(OTHER)
    assert "only in: -100" in moderator.says("/only_in refund here")
    assert not gets_it(there) and gets_it(bot.member.at(GROUP))
    assert "not the id" in moderator.says("/only_in refund the shop") and not gets_it(there)
    moderator.says("/only_in Refund everywhere")
    assert "which day" in moderator.says("/until refund 04/05/2030") and gets_it(there)
    ended = moderator.says(f"/until refund {day(-1)}")
    assert "no longer answers" in ended and not gets_it(there)
    moderator.presses(ended, "Undo")
    assert gets_it(there)
    assert "moderator" in bot.member.says("/until refund today").text.lower()


def test_a_moderator_sets_both_from_the_intents_card(bot):
    screen = bot.moderator.presses(bot.moderator.says("/teach refund"), "Where and when")
    bot.moderator.presses(screen, "Name the places")
    screen = bot.moderator.says("-100, -300")
    bot.moderator.presses(screen, "Set the last day")
    assert "2099-03-31" in bot.moderator.says("31 March 2099")
    bot.moderator.presses(bot.moderator.at(OTHER).says("/only_in refund"), "Also in this group")
    assert bot.app.kb.current.faq.intents["refund"].only_in == ("-100", "-300", "-200")
