import copy

from bot.serving.scheduler import Scheduler
from bot.teaching.transfer import exportable
from nlp.faq.writing import dump_faq
from tests.bot.community import FAQ


def with_refund(**changes):
    faq = copy.deepcopy(FAQ)
    faq["intents"][2] |= changes
    return faq


def edit_file(bot, write):
    scheduler = Scheduler(bot.app)
    write()
    for task in (scheduler.watch_file, scheduler.watch_file, scheduler.tell_notices):
        task()


def test_an_edited_answer_is_live_at_once_without_training_and_can_be_undone(bot):
    before = bot.file.read_bytes()
    bot.moderator.presses(bot.moderator.says("/teach refund"), "Edit answer")
    saved = bot.moderator.says("Refunds take **one** day.")
    bot.settle()
    assert bot.person("3", "discord").says("refund my order").text == "Refunds take one day."
    assert bot.app.kb.current.model.version == 1 and bot.file.read_bytes() == before
    bot.moderator.presses(saved, "Undo")
    assert bot.member.says("refund my order").text == "Refunds take three days."
    assert "no longer in force" in bot.moderator.presses(saved, "Undo")


def test_an_answer_replaces_only_its_own_language(bot):
    bot.moderator.says("/teach hours | 10시부터예요.")
    assert bot.app.kb.current.faq.intents["hours"].responses == {"en": ("From 9 to 5.",), "ko": ("10시부터예요.",)}


def test_one_line_adds_an_intent_and_the_model_learns_it(bot):
    bot.moderator.says("/teach Is there parking? | Behind the shop.")
    assert bot.member.says("is there parking").text == "Behind the shop."
    bot.settle()
    assert "is_there_parking" in bot.app.kb.current.classifier.tags


def test_patterns_titles_and_intents_can_be_changed_and_the_history_names_the_author(bot):
    card = bot.moderator.says("/teach refund")
    bot.moderator.presses(bot.moderator.presses(card, "Add wordings"), "Write", "qwzx\n\nvbnk")
    bot.moderator.presses(bot.moderator.presses(card, "Remove a wording"), "1")
    bot.moderator.presses(bot.moderator.presses(card, "Edit title"), "Write", "Refunds")
    refund = bot.app.kb.current.faq.intents["refund"]
    assert refund.patterns == (*FAQ["intents"][2]["patterns"][1:], "qwzx", "vbnk") and refund.title == {"": "Refunds"}
    bot.moderator.presses(card, "Remove intent")
    assert "three days" not in bot.member.says("refund my order")
    history = bot.moderator.presses(bot.moderator.says("/teach"), "History")
    assert "telegram:2 (chat): removed refund" in history
    bot.moderator.presses(history, "1")
    assert bot.member.says("qwzx").text == "Refunds take three days."


def test_the_last_intent_cannot_be_removed(community):
    bot = community({"intents": FAQ["intents"][:1]})
    assert "at least one question" in bot.admin.presses(bot.admin.says("/teach greeting"), "Remove intent")


def test_an_edit_of_the_file_is_picked_up_and_leaves_other_chat_edits(bot):
    bot.moderator.says("/teach shipping | By pigeon.")
    edit_file(bot, lambda: bot.write_faq(with_refund(responses=["No refunds."])))
    assert bot.member.says("refund my order").text == "No refunds."
    assert bot.member.says("track my parcel").text == "By pigeon."
    assert bot.outbox.sent == []


def test_the_file_wins_over_a_chat_edit_of_the_same_answer_and_admins_are_told(bot):
    bot.moderator.says("/teach refund | From chat.")
    edit_file(bot, lambda: bot.write_faq(with_refund(responses=["From the file."])))
    assert bot.member.says("refund my order").text == "From the file."
    assert "refund" in bot.told()


def test_an_export_takes_over_the_edits_without_a_word(bot):
    bot.moderator.says("/teach Is there parking? | Behind the shop.")
    bot.moderator.says("/teach refund | From chat.")
    merged = exportable(bot.app.kb)
    edit_file(bot, lambda: bot.file.write_text(dump_faq(merged), encoding="utf-8"))
    assert bot.app.kb.current.faq.intents == merged.intents and bot.outbox.sent == []
    edit_file(bot, lambda: bot.write_faq(FAQ))
    assert list(bot.app.kb.current.faq.intents) == [intent["tag"] for intent in FAQ["intents"]]


def test_a_broken_file_leaves_the_last_good_faq_even_after_a_restart(bot):
    edit_file(bot, lambda: bot.file.write_text('{"intents": [\n{"tag": }'))
    assert "intents.json" in bot.told() and "line 2" in bot.told()
    bot.restart()
    assert bot.member.says("opening hours").text == "From 9 to 5."
