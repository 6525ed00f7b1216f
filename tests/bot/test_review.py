from datetime import datetime

from bot.serving.scheduler import Scheduler
from bot.teaching import doubts
from bot.training.examples import trainable
from tests.bot.community import GROUP

GIFTS = ["zyx gift vouchers?", "any zyx gift vouchers", "zyx gift vouchers pls"]


def unsure(bot, *texts):
    for number, text in enumerate(texts, 10):
        bot.guesses(text, "hours", "refund", decision="unknown")
        bot.person(str(number)).says(text)


def test_a_card_is_private_and_counts_how_often_it_was_asked(bot):
    unsure(bot, "qwzx", "Qwzx!")
    card = bot.moderator.at(GROUP).says("/review")
    assert card.mode == "private" and "asked 2×" in card


def test_a_cards_buttons_survive_a_restart_and_a_double_tap(bot):
    unsure(bot, "qwzx")
    card = bot.moderator.says("/review")
    bot.restart()
    asked = bot.moderator.presses(card, "hours")
    bot.moderator.presses(asked, "Reword", "how late can people visit")
    assert "Nothing waits" in bot.moderator.presses(card, "hours")
    assert [(message.label, message.rewording) for message in bot.log()] == [("hours", "how late can people visit")]


def test_two_moderators_get_different_cards(bot):
    unsure(bot, "qwzx", "vbnk")
    first, second = bot.moderator.says("/review"), bot.admin.says("/review")
    assert ("qwzx" in first) == ("vbnk" in second)
    assert bot.moderator.says("/review").text == first.text


def test_a_skipped_card_goes_to_another_moderator(bot):
    unsure(bot, "qwzx")
    assert "Nothing waits" in bot.moderator.presses(bot.moderator.says("/review"), "Skip")
    assert "qwzx" in bot.admin.says("/review")


def test_undo_removes_the_label_and_shows_the_card_again(bot):
    unsure(bot, "qwzx")
    done = bot.moderator.presses(bot.moderator.says("/review"), "Off-topic")
    assert bot.log()[0].label == "oos"
    assert "qwzx" in bot.moderator.presses(done, "Undo")
    assert bot.log()[0].label is None


def test_a_group_of_misses_becomes_an_intent_in_the_moderators_words(bot):
    unsure(bot, *GIFTS, "qqq www")
    topic = bot.moderator.presses(bot.moderator.says("/review topics"), "1")
    assert "3 people asked something like this" in topic
    bot.moderator.presses(topic, "Make an intent")
    assert "member's own words" in bot.moderator.says(GIFTS[0])
    assert "already a wording of hours" in bot.moderator.says("Opening hours?")
    bot.moderator.says("Do you sell gift cards?")
    assert "Added" in bot.moderator.says("Yes, at the till.")
    bot.settle()
    assert bot.member.says(GIFTS[1]).text == "Yes, at the till."
    assert {example.text for example in trainable(bot.app.kb, bot.app.settings)}.isdisjoint(GIFTS)
    assert "do_you_sell_gift_cards" in bot.app.kb.current.classifier.tags


def test_undoing_a_new_intent_returns_its_question_to_the_queue(bot):
    unsure(bot, "qwzx")
    bot.moderator.presses(bot.moderator.says("/review"), "New intent")
    bot.moderator.says("Do you sell gift cards?")
    bot.moderator.presses(bot.moderator.says("Yes, at the till."), "Undo")
    assert "qwzx" in bot.moderator.says("/review")


def test_stats_show_what_is_asked_and_missed(bot):
    unsure(bot, "qwzx", "qwzx")
    bot.member.presses(bot.member.says("opening hours"), "Helped")
    bot.member.says("when are you open")
    stats = bot.moderator.says("/stats")
    for line in ("Questions: 4, answered: 50%", "helped: 100%", "2 × hours", "2 × qwzx"):
        assert line in stats


def test_the_digest_goes_to_the_moderators_chat_once_a_day(bot):
    unsure(bot, *GIFTS)
    bot.admin.at(GROUP).says("/mod here")
    bot.admin.says("/mod digest on")
    for hour in (3, 9, 10):
        Scheduler(bot.app).send_digest(datetime.now().replace(hour=hour))
    [(chat, digest)] = bot.outbox.sent
    assert chat == GROUP.id and "Questions: 3" in digest and "New topic, asked by 3" in digest


def test_a_card_shows_a_posts_title_apart_and_the_end_of_a_long_post(bot):
    unsure(bot, "qwzx broke\n\nIt ran\n```\n" + "ERROR at line 12\n" * 200 + "```\nCan I vbnk it?")
    card = bot.moderator.says("/review")
    assert "qwzx broke\nIt ran\nERROR" in card and "Can I vbnk it?" in card and len(card.text) < 900


def test_a_greeting_that_is_labelled_off_topic_does_not_come_back(bot):
    bot.member.says("hello all")
    bot.guesses("hello all", "greeting", certain=True)
    bot.moderator.says("/label 1 oos")
    assert "Nothing waits" in bot.admin.says("/review")


def test_overheard_greetings_are_neither_logged_nor_reviewed(bot):
    bot.admin.at(GROUP).says("/listen on")
    bot.guesses("morning all", "greeting")
    bot.member.at(GROUP).chats("morning all")
    assert not bot.log() and "Nothing waits" in bot.moderator.says("/review")


def test_a_card_does_not_wait_for_old_labels_to_be_checked_with_a_new_model(bot, monkeypatch):
    unsure(bot, "qwzx", "vbnk")
    bot.moderator.presses(bot.moderator.says("/review"), "hours")
    bot.admin.says("/teach Do you sell vouchers? | At the till.")
    bot.settle()
    later = []
    monkeypatch.setattr(bot.app.tasks, "start", later.append)
    bot.app.review.next_card("telegram:2")
    assert len(doubts.unchecked(bot.app.kb)) == 1
    later[0]()
    assert not doubts.unchecked(bot.app.kb)
