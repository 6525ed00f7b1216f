"""Stale pages, undo and redo, finding intents, the log's filters and Try it, in a browser without scripts."""

from datetime import date, timedelta

from tests.dashboard.browsing import Tab

REFUND, HOURS = "how do I get a refund", "When are you open?"


def asks(bot, *texts):
    for text in texts:
        bot.guesses(text, "refund", "hours", decision="unknown")
        bot.member.says(text)


def labels(bot):
    return [message.label for message in bot.log()]


def test_a_stale_page_does_not_overwrite_another_moderators_label(bot, moderator, admin):
    asks(bot, "qwzx")
    moderator.open("/inbox")
    asks(bot, "qwzx", "vbnk")
    admin.post("/labels", id="2", tag="hours")
    assert moderator.press(REFUND).status == 409 and labels(bot) == [None, "hours", None]
    page = moderator.post("/labels", id="2 3", tag="refund", seen2="", seen3="")
    assert "Labelled “vbnk”" in page and "meanwhile: 1" in page and labels(bot) == [None, "hours", "refund"]


def test_a_stale_page_follows_a_rename(bot, moderator, admin):
    asks(bot, "qwzx")
    moderator.open("/inbox")
    admin.post("/intents/rename?tag=refund", name="money")
    moderator.press(REFUND)
    assert labels(bot) == ["money"]


def test_an_undo_names_its_question_and_can_be_redone(bot, moderator):
    asks(bot, "qwzx")
    moderator.post("/labels", id="1", typed="hours", rewording="when can I come")
    assert "Undone: the labelling of “qwzx”" in moderator.press("Undo") and labels(bot) == [None]
    moderator.press("Redo")
    assert [(one.label, one.rewording) for one in bot.log()] == [("hours", "when can I come")]


def test_skipped_questions_are_listed_and_come_back(bot, moderator):
    asks(bot, "qwzx")
    moderator.open("/inbox")
    assert "Waiting for you: 0" in moderator.press("Skip")
    assert "Waiting for you: 1" in moderator.press("Undo")
    moderator.press("Redo")
    assert "qwzx" in moderator.follow("Skipped")
    moderator.press("Bring it back")
    assert REFUND in moderator.open("/inbox")


def test_an_intent_is_found_by_any_word_of_its_title_wordings_or_answer(bot, moderator):
    asks(bot, "qwzx")
    for typed, tag in ((HOURS, "hours"), ("5시까지", "hours"), ("mone three", "refund"), ("TRACKING", "shipping")):
        moderator.post("/labels", id="1", typed=typed)
        assert labels(bot) == [tag] and tag in moderator.open("/intents", q=typed)
    assert "fits several intents" in moderator.post("/labels", id="1", typed="my")


def test_a_rewording_can_be_cleared(bot, moderator):
    asks(bot, "qwzx")
    bot.moderator.says("/label 1 hours as when can I come")
    moderator.open("/conversations")
    moderator.press("Save", rewording="")
    assert [(one.label, one.rewording) for one in bot.log()] == [("hours", None)]


def test_the_log_is_filtered_by_label_member_and_day(bot, moderator):
    bot.member.says("refund my order")
    bot.person("4", "discord").says("I want my money back")
    bot.moderator.says("/label 2 hours")
    today, day = date.today(), timedelta(1)

    def found(**filters):
        return [number for number in (1, 2) if f"#{number} " in moderator.open("/conversations", **filters)]

    assert (found(intent="refund"), found(intent=HOURS)) == ([1], [2])
    assert (found(member="3"), found(member="discord:4"), found(member="telegram:4")) == ([1], [2], [])
    assert found(since=today, until=today) == [1, 2] and found(since=today + day) == found(until=today - day) == []
    assert moderator.open("/conversations", until="9999-12-31").status == 400


def test_the_editor_refuses_a_countrys_code_and_a_tag_in_another_case(bot, moderator):
    moderator.open("/intents/edit", tag="refund")
    assert "“kr” is not a language" in moderator.press("Save", response_language="kr", response="사흘 걸려요.")
    assert "Saved" in moderator.press("Save", response_language="pt_BR", response="Três dias.")
    assert "already is an intent “hours”" in moderator.post(
        "/intents/new", patterns="x y", response="z", response_language="", tag="Hours"
    )
    assert moderator.post("/intents/rename?tag=refund", name="HOURS").status == 409


def test_the_history_shows_a_long_answer_whole(moderator):
    moderator.open("/intents/edit", tag="refund")
    moderator.press("Save", response="word " * 200 + "finis")
    assert "finis" in moderator.open("/intents/history")


def test_try_it_gives_a_members_reply_and_logs_nothing(bot, moderator):
    bot.guesses("qwzx", "refund", "hours", decision="suggest")
    bot.guesses("몇 시에 열어요", "hours")
    texts = "qwzx", "몇 시에 열어요", "vbnk jjjj"
    pages = [moderator.open("/intents/try", text=text) for text in texts]
    assert bot.log() == []
    for text, page in zip(texts, pages, strict=True):
        reply = bot.member.says(text)
        assert " ".join(["Telegram", reply.text, *reply.buttons, "Discord"]) in page


def test_try_it_says_that_a_label_decided_and_mends_it_in_one_click(bot, moderator):
    asks(bot, "qwzx")
    bot.moderator.says("/label 1 oos")
    assert "and that decides: Off-topic" in moderator.open("/intents/try", text="qwzx")
    assert "Refunds take three days." in moderator.press(REFUND)
    assert "From 9 to 5." in moderator.press("Add it there", typed="hours")
    assert "qwzx" not in bot.app.kb.current.faq.intents["refund"].patterns
    assert "Refunds take three days." in moderator.press("Undo")


def test_a_checked_file_is_imported_without_choosing_it_again(bot):
    tab = Tab.of(bot.admin)
    tab.open("/intents/transfer")
    tab.press("Only check it", files={"file": ("faq.md", b"## Is there a sauna?\n\nUpstairs.\n")})
    tab.press("Import it")
    assert bot.member.says("Is there a sauna?").text == "Upstairs."
