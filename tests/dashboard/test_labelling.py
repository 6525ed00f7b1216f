import pytest

from bot.store import browsing
from bot.store.browsing import Filters
from bot.store.labels import set_aside
from bot.training.examples import trainable
from tests.bot.community import GROUP
from tests.bot.test_one_tap import labelled, picks
from tests.bot.test_team_answers import ANSWER, answered_by_hand
from tests.dashboard.browsing import SITE, Tab
from tests.postgres import on_both_databases, url_for


def labels(bot):
    return [message.label for message in bot.log()]


def test_a_label_counts_at_once_and_can_be_undone(bot, moderator):
    bot.guesses("qwzx vbnk", "refund", "hours", decision="unknown")
    bot.member.says("qwzx vbnk")
    moderator.open("/inbox")
    page = moderator.press("how do I get a refund")
    assert "Labelled “qwzx vbnk” as how do I get a refund." in page and "Asked 1×" not in page
    assert bot.app.kb.current.known("qwzx vbnk") == "refund"
    assert "qwzx vbnk" in moderator.press("Undo")
    assert labels(bot) == [None]


def test_a_members_words_train_only_once_reworded(bot, moderator):
    bot.member.says("qwzx vbnk")
    moderator.open("/inbox")
    moderator.press("Label", typed="Refund")
    assert not any(example.message_id for example in trainable(bot.app.kb, bot.app.settings))
    assert "qwzx vbnk" in moderator.follow("To reword")
    assert "member's own words" in moderator.press("Save", rewording="Qwzx vbnk!")
    moderator.open("/inbox/reword")
    assert "in your own words" not in moderator.press("Save", rewording="pay me back")
    assert [example.text for example in trainable(bot.app.kb, bot.app.settings) if example.message_id] == [
        "pay me back"
    ]


def test_a_skipped_question_stays_for_other_moderators(bot, moderator, admin):
    bot.member.says("qwzx vbnk")
    moderator.open("/inbox")
    assert "Asked 1×" not in moderator.press("Skip") and "qwzx" in admin.open("/inbox")


def test_undoing_many_labels_brings_back_the_ones_before(bot, moderator):
    for text in ("qwzx", "vbnk", "jjjj"):
        bot.member.says(text)
    bot.moderator.says("/label 1 hours as when can I come")
    bot.moderator.says("/label 2 shipping")
    with bot.app.kb.changing() as connection:
        set_aside(connection, [2])
    moderator.open("/conversations")
    assert "Labelled 3 messages" in moderator.press("Label them", id=[1, 2, 3], typed="refund")
    assert labels(bot) == ["refund"] * 3
    moderator.press("Undo")
    restored = [(message.label, message.rewording, message.set_aside) for message in bot.log()]
    assert restored == [("hours", "when can I come", False), ("shipping", None, True), (None, None, None)]


def test_forgetting_a_member_also_erases_what_an_undo_kept(bot, moderator):
    bot.member.says("qwzx")
    bot.moderator.says("/label 1 hours as zeppelin times")
    moderator.open("/conversations")
    moderator.press("Remove the label")
    bot.member.presses(bot.member.says("/forget"), "Yes")
    assert "no longer in force" in moderator.press("Undo")


def test_a_topic_becomes_an_intent_in_the_moderators_words(bot, moderator):
    asked = [
        "is there parking for my zeppelin",
        "parking for a zeppelin",
        "zeppelin parking nearby",
        "zeppelin parking",
    ]
    for user, text in enumerate(asked, 10):
        bot.guesses(text, "hours", decision="unknown")
        bot.person(str(user)).says(text)
    assert "4 people asked" in moderator.open("/inbox/topics")
    moderator.press("Make an intent", id=[1, 2, 4])
    refused = moderator.press("Add intent", patterns=asked[0], response="On the roof.", tag="mooring")
    assert "member's own words" in refused and "On the roof." in refused
    moderator.press("Add intent", patterns="Where do airships moor?")
    assert labels(bot) == ["mooring", "mooring", None, "mooring"]
    assert bot.member.says("where do airships moor").text == "On the roof."


def test_a_bad_label_is_refused_with_its_cause(bot, moderator):
    bot.member.says("qwzx")
    for data, cause in (
        ({"id": "1", "typed": "refnud"}, "The nearest are: refund"),
        ({"id": "1"}, "Choose an intent"),
        ({"typed": "refund"}, "Select a message"),
        ({"id": "1 99", "typed": "refund"}, "no message #99"),
        ({"id": "9" * 5000, "typed": "refund"}, "can't use"),
    ):
        page = moderator.post("/labels", **data)
        assert page.status == 400 and cause in page
    assert labels(bot) == [None]


@on_both_databases
def test_the_log_is_searched_and_filtered(community, kind):
    bot = community(dashboard={"public_url": SITE}, database_url=url_for(kind))
    texts = ["Refund my order", "100% qwzx", "a_b [x]", "Привет*мир", "환불돼요?", "axb 100"]
    bot.member.presses(bot.person("3", "telegram").says(texts[0]), "Wrong")
    for text in texts[1:]:
        bot.person("4", "discord").says(text)
    bot.moderator.says("/label 2 hours")
    tab = Tab.of(bot.moderator)

    def found(**filters):
        page = tab.open("/conversations", **filters)
        assert page.status == 200
        return [place for place, text in enumerate(texts) if text in page]

    searches = {"ORDER refund": [0], "100%": [1], "a_b": [2], "[x]": [2], "Прив": [3], "환불": [4], "\0'/": []}
    if kind == "sqlite":  # On PostgreSQL, the cases of other letters depend on the database's locale.
        searches |= {"пРИВЕТ*": [3], "при*р": []}
    assert {search: found(q=search) for search in searches} == searches
    assert found(platform="telegram") == found(kind="wrong") == found(intent="Refund", q="order") == [0]
    assert (found(kind="labelled"), found(kind="unlabelled", q="100")) == ([1], [5])
    assert "Top intents" in tab.open("/")


@pytest.mark.parametrize(("stretch", "patience"), [(1, 0), (3, 0), (2, 60), (100, 0)])
def test_pages_of_the_log_miss_and_repeat_nothing(bot, monkeypatch, stretch, patience):
    for number in range(1, 12):
        bot.member.says("odd" if number % 2 else "even")
    monkeypatch.setattr(browsing, "STRETCH", stretch)
    monkeypatch.setattr(browsing, "PATIENCE", patience)
    with bot.app.db.read() as connection:
        pages = [browsing.page(connection, 2, Filters(search="odd"))]
        while pages[-1].before:
            pages.append(browsing.page(connection, 2, Filters(search="odd"), pages[-1].before))
    assert [message.id for page in pages for message in page.messages] == [11, 9, 7, 5, 3, 1]


def test_ready_labels_are_accepted_together(bot, moderator):
    picks(bot, "4", "qwzx vbnk", "refund")
    picks(bot, "5", "plok mijn", "hours")
    assert "plok mijn" in moderator.open("/inbox/ready")
    assert "Labels accepted: 2." in moderator.press("Accept the ticked labels", id=["1", "2"])
    assert labels(bot) == ["refund", "hours"]
    moderator.press("Undo")
    assert labels(bot) == [None, None]


def test_the_inbox_shows_a_doubted_label_and_a_moderators_answer(bot, admin):
    labelled(bot, "how do I get a refund please", "oos")
    bot.admin.at(GROUP).says("/listen on")
    answered_by_hand(bot)
    page = admin.open("/inbox")
    assert "labelled Off-topic, but the FAQ or similar labels say how do I get a refund" in page and ANSWER in page
    admin.follow("Save that answer")
    admin.press("Add intent", patterns="Which voltage do kettles need?")
    assert bot.member.says("Which voltage do kettles need?").text == ANSWER
