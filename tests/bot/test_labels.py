import pytest

from bot.teaching.transfer import exportable
from bot.training.examples import exportable_log, trainable
from tests.bot.community import GROUP

QUESTION = "till which hour may one drop by"
REWORDING = "how late can people visit"


def learned(bot):
    return {example.text: example.tag for example in trainable(bot.app.kb, bot.app.settings) if example.message_id}


def test_a_label_answers_that_wording_at_once(bot):
    assert "don't know" in bot.member.says("qwzx vbnk")
    assert "Labelled #1 as hours" in bot.moderator.says("/label 1 HOURS")
    assert bot.person("4").says("Qwzx, vbnk?").text == "From 9 to 5."


def test_a_label_corrects_a_pattern_and_off_topic_silences_it(bot):
    bot.moderator.says("refund my order")
    bot.moderator.says("/label shipping")
    assert bot.member.says("refund my order").text == "See the tracking page."
    bot.moderator.says("/label 1 oos")
    assert "don't know" in bot.member.says("refund my order")


@pytest.mark.parametrize(
    ("command", "told"),
    [("/label 9 hours", "no message #9"), ("/label 1 huors", "nearest are: hours"), ("/label", "/label 12")],
)
def test_a_mistaken_label_says_what_is_wrong(bot, command, told):
    bot.member.says(QUESTION)
    assert told in bot.moderator.says(command)
    assert bot.log()[0].label is None


def test_a_members_words_train_only_as_a_moderators_rewording(bot):
    bot.member.says(QUESTION)
    assert "in yours" in bot.moderator.presses(bot.moderator.says("/label 1 hours"), "Reword")
    assert learned(bot) == {}
    assert "member's own words" in bot.moderator.says(QUESTION.upper())
    assert "Labelled #1" in bot.moderator.says(REWORDING)
    assert learned(bot) == {REWORDING: "hours"}
    assert len(bot.log()) == 1


def test_a_rewording_can_come_with_the_label(bot):
    bot.member.says(QUESTION)
    bot.moderator.says(f"/label 1 hours as {REWORDING}")
    assert learned(bot) == {REWORDING: "hours"}


def test_a_command_ends_the_wait_for_a_rewording(bot):
    bot.member.says(QUESTION)
    bot.moderator.presses(bot.moderator.says("/label 1 hours"), "Reword")
    bot.moderator.says("/stats")
    assert bot.moderator.says("refund my order").text == "Refunds take three days."


def test_a_retrain_says_how_many_labels_it_left_out_and_why(bot):
    bot.member.says(QUESTION)
    bot.admin.says("/label 1 hours")
    bot.admin.says("/retrain")
    assert "member's own words: 1" in bot.told()


def test_the_teams_own_messages_train(bot):
    bot.moderator.says(QUESTION)
    bot.moderator.says("/label hours")
    assert learned(bot) == {QUESTION: "hours"}


def test_an_operator_can_allow_members_words_on_one_platform(community):
    bot = community(telegram={"train_on_messages": True})
    bot.member.says(QUESTION)
    bot.person("3", "discord").says(REWORDING)
    for number in (1, 2):
        bot.moderator.says(f"/label {number} hours")
    assert learned(bot) == {QUESTION: "hours"}


def test_consent_holds_in_one_telegram_chat_until_it_is_withdrawn(bot):
    notice = bot.member.says("/privacy")
    bot.member.presses(notice, "I agree")
    bot.member.says(QUESTION)
    bot.member.at(GROUP).says(REWORDING)
    for number in (1, 2):
        bot.moderator.says(f"/label {number} hours")
    assert learned(bot) == {QUESTION: "hours"}
    bot.member.presses(notice, "I don't agree")
    assert learned(bot) == {}


def test_there_is_no_consent_on_discord(bot):
    member = bot.person("3", "discord")
    assert member.says("/privacy").buttons == {}
    member.forges("agree")
    member.says(QUESTION)
    bot.moderator.says("/label 1 hours")
    assert learned(bot) == {}


def test_exports_leave_out_what_may_not_train(bot):
    bot.member.says(QUESTION)
    bot.moderator.says(f"/label 1 hours | {REWORDING}")
    assert exportable(bot.app.kb).intents["hours"].patterns[4:] == (REWORDING,)
    assert [(row["text"], row["rewording"]) for row in exportable_log(bot.app.db, bot.app.settings)] == [
        (None, REWORDING)
    ]


def test_replying_label_to_a_member_answers_them_and_records_the_label(bot):
    question = bot.member.at(GROUP).event("message", QUESTION, addressed=False)
    assert bot.moderator.at(GROUP).says("/label hours", quoted=question).mode == "private"
    assert [(chat, seen.text) for chat, seen in bot.outbox.sent] == [(GROUP.id, "From 9 to 5.")]
    assert [(message.person, message.label) for message in bot.log()] == [("telegram:3", "hours")]
    assert learned(bot) == {}


def test_the_context_menu_lets_the_moderator_choose_the_intent(bot):
    moderator = bot.person("2", "discord").at(GROUP)
    card = moderator.says("/label", quoted=bot.person("3", "discord").at(GROUP).event("message", QUESTION))
    found = moderator.presses(moderator.presses(card, "Another intent"), "Search", "parcel")
    moderator.presses(found, "1")
    assert bot.told().text == "See the tracking page."


def test_undo_brings_back_the_label_and_rewording_that_were_there(bot):
    bot.member.says("qwzx vbnk")
    bot.moderator.says("/label 1 hours as when can I come by")
    undone = bot.moderator.presses(done := bot.moderator.says("/label 1 refund as pay me back"), "Undo")
    assert (bot.log()[0].label, bot.log()[0].rewording) == ("hours", "when can I come by")
    assert "qwzx vbnk" in undone
    assert bot.moderator.presses(done, "Undo").mode == "toast" and bot.log()[0].label == "hours"
