from bot.store import labels
from bot.teaching import review
from bot.training.retraining import retrain

MODERATOR = "telegram:2"
VOUCHERS = ["do you sell gift vouchers", "you sell gift vouchers?", "do you sell any gift vouchers"]


def ask(bot, *texts):
    for number, text in enumerate(texts, 10 + len(bot.log())):
        bot.person(str(number)).says(text)


def queue(bot):
    return [card.message.text for card in bot.app.review.queue(MODERATOR)]


def test_the_card_after_a_label_is_about_something_else(bot):
    ask(bot, *VOUCHERS, "qwzx vbnk", "where is my parcel now")
    first = bot.app.review.next_card(MODERATOR).message
    assert first.text in VOUCHERS
    bot.app.labeller.label(first.id, "refund", MODERATOR)
    assert queue(bot)[0] == "qwzx vbnk"


def test_a_long_queue_is_put_in_order_in_the_background(bot, monkeypatch):
    monkeypatch.setattr(review, "WAITED_FOR", 1)
    ask(bot, *VOUCHERS, "qwzx vbnk")
    assert len(queue(bot)) == 4
    bot.settle()
    assert queue(bot)[1] == "qwzx vbnk"


def test_what_a_retrain_has_learned_drops_down_the_queue_and_out_of_the_topics(community):
    bot = community(telegram={"train_on_messages": True})
    ask(bot, *VOUCHERS, *VOUCHERS, "qwzx vbnk")
    assert [topic.people for topic in bot.app.review.topics()] == [6]
    bot.app.labeller.label(bot.log()[0].id, "refund", MODERATOR)
    retrain(bot.app.kb, bot.app.settings, MODERATOR, "asked", len)
    assert queue(bot)[0] == "qwzx vbnk"
    assert bot.app.review.topics() == []


def test_an_answer_that_did_not_help_moves_up_at_once(bot, monkeypatch):
    monkeypatch.setattr(review, "WAITED_FOR", 1)
    ask(bot, *VOUCHERS)
    answer = bot.member.says("where is my parcel now")
    queue(bot)
    bot.settle()
    bot.member.forges(list(answer.buttons.values())[1])
    assert queue(bot)[0] == "where is my parcel now"


def test_a_label_set_aside_comes_first_and_stays_on_its_card(bot):
    ask(bot, "where is my parcel now", *["qwzx vbnk"] * 200)
    doubted = bot.app.labeller.label(bot.log()[0].id, "hours", MODERATOR)
    with bot.app.kb.changing() as connection:
        labels.set_aside(connection, [doubted.id])
    ask(bot, "where is my parcel now")
    assert bot.app.review.next_card(MODERATOR).message.id == doubted.id


def test_a_long_queue_shows_some_topics_at_once_and_all_soon_after(bot, monkeypatch):
    monkeypatch.setattr(review, "GROUPED_AT_ONCE", 3)
    ask(bot, "qwzx vbnk", "qwzx vbnk jj", *VOUCHERS)
    assert {row.text for row in bot.app.review.topics()[0].questions} == set(VOUCHERS)
    bot.settle()
    assert [topic.people for topic in bot.app.review.topics()] == [3, 2]


def test_a_label_does_not_have_the_waiting_questions_encoded_again(bot, monkeypatch):
    ask(bot, *VOUCHERS, "qwzx vbnk")
    first, classifier, encoded = bot.app.review.next_card(MODERATOR).message, bot.app.kb.current.classifier, []
    embed = classifier.embed
    monkeypatch.setattr(classifier, "embed", lambda texts: encoded.extend(texts) or embed(texts))
    bot.app.labeller.label(first.id, "refund", MODERATOR)
    ask(bot, "jjkl mmnp")
    assert len(queue(bot)) == 4 and encoded == ["jjkl mmnp"]
