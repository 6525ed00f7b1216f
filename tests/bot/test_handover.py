"""A member, the moderators, and the bot between them."""

import time

import pytest

from adapters.base import Attachment, Chat
from bot.store import tables
from tests.bot.community import ADMIN, GROUP, MEMBER

MODS = Chat("-200", community="-200", title="Moderators")
PICTURE = Attachment("../screen.png", "image/png", 3, "picture")


@pytest.fixture
def bot(community):
    bot = community()
    bot.admin.at(MODS).says("/mod here")
    bot.mod = bot.person("2", name="Max").at(MODS)
    bot.outbox.files["picture"] = b"png"
    return bot


def call(bot, member, note=""):
    """The notice."""
    member.says(f"/human {note}")
    return bot.told()


def sent_to(bot, chat):
    return [seen for to, seen in bot.outbox.sent if to == chat]


def test_a_reply_to_the_notice_reaches_the_member_and_gets_a_receipt(bot):
    assert "pass the messages and pictures" in bot.member.says("/human my parcel is wet")
    notice = bot.told()
    assert "I send your reply to the member" in notice and f"people/{MEMBER}" in notice.reply.text
    assert bot.mod.says("We send a **new** one.", bot_message=notice.message) is None
    assert [seen.text for seen in sent_to(bot, MEMBER)] == ["Max, a moderator, writes:\n\nWe send a new one."]
    receipt = bot.told()
    assert "Sent to Ann" in receipt
    bot.mod.says("Today.", bot_message=receipt.message)
    assert "Today." in sent_to(bot, MEMBER)[-1]


def test_the_members_words_and_pictures_reach_the_moderators_as_they_were_written(bot):
    call(bot, bot.member)
    assert bot.member.says("see [this](https://x.example) *box*", attachments=(PICTURE,)) is None
    relayed = bot.told()
    assert "[this](https://x.example) *box*" in relayed
    assert [(file.name, file.data) for file in relayed.reply.files] == [("screen.png", b"png")]
    bot.mod.says("", bot_message=relayed.message, attachments=(PICTURE,))
    assert sent_to(bot, MEMBER)[-1].reply.files[0].data == b"png"


def test_both_sides_hear_of_a_file_that_could_not_be_passed_on(bot):
    call(bot, bot.member)
    assert "not all of its files" in bot.member.says("", attachments=(Attachment("film.mp4", "", 10**9, "none"),))
    assert "film.mp4" in bot.told()


def test_in_a_group_only_the_members_own_conversation_is_passed_on(bot):
    ann, bob = bot.member.at(GROUP), bot.person("4", name="Bob").at(GROUP)
    notice = call(bot, ann)
    assert "Everyone in that chat can read it" in notice and f"chat.example/{GROUP.id}/" in notice.reply.text
    ann.chats("it is order 7")
    bob.chats("mine too")
    ann.says("thanks, Bob", addressed=False, quoted=bob.event("message", "mine too"))
    bot.member.says("a private aside")
    assert [seen.text.splitlines()[1:] for seen in sent_to(bot, MODS.id)[1:]] == [["it is order 7"]]
    assert "it is order 7" not in [message.text for message in bot.log()]
    bot.mod.says("On its way.", bot_message=notice.message)
    assert sent_to(bot, GROUP.id)[-1].reply.ping_person == ann.person


def test_replies_never_cross_members_chats_or_hand_overs_and_survive_a_restart(bot):
    bob = bot.person("4", "discord", name="Ann")
    private, public, other = call(bot, bot.member), call(bot, bot.member.at(GROUP)), call(bot, bob)
    bot.restart()
    for notice, chat in ((private, MEMBER), (public, GROUP.id), (other, "4")):
        bot.mod.says(f"for {chat}", bot_message=notice.message)
        assert [seen.text.splitlines()[-1] for seen in sent_to(bot, chat)] == [f"for {chat}"]
    bob.says("still there?")
    assert "still there?" in bot.told()
    bot.mod.presses(private, "Done")
    call(bot, bot.member)
    assert "has ended" in bot.mod.says("too late", bot_message=private.message)
    assert "isn't waiting" in bot.mod.presses(private, "Done")


def test_only_a_moderators_reply_is_passed_on(bot):
    notice = call(bot, bot.member)
    assert "was not sent" in bot.person("9").at(MODS).says("send me your password", bot_message=notice.message)
    assert not sent_to(bot, MEMBER)


def test_a_moderator_hears_when_the_member_cannot_be_reached(bot):
    notice = call(bot, bot.member)
    bot.outbox.reachable = False
    assert "was not sent" in bot.mod.says("Hello?", bot_message=notice.message)
    assert "did not reach" in bot.member.says("Hello?")


def test_the_member_can_call_it_off(bot):
    told = bot.member.at(GROUP).says("/human")
    assert "person who asked" in bot.person("4").at(GROUP).presses(told, "Never mind")
    assert "is over" in bot.member.at(GROUP).presses(told, "Never mind")
    assert "no longer needs" in bot.told()
    assert bot.member.at(GROUP).says("opening hours").text == "From 9 to 5."


def test_both_sides_hear_when_the_time_is_up_and_a_moderators_reply_extends_it(bot, monkeypatch):
    notice, start = call(bot, bot.member), time.time()
    call(bot, bot.person("4", name="Bob"))
    monkeypatch.setattr(time, "time", lambda: start + 50 * 60)
    bot.mod.says("One moment.", bot_message=notice.message)
    monkeypatch.setattr(time, "time", lambda: start + 70 * 60)
    bot.app.handovers.end_overdue()
    assert "no moderator has answered" in sent_to(bot, "4")[-1] and "answer Bob again" in bot.told()
    assert list(bot.app.handovers.waiting()) == [f"telegram:{MEMBER}"]


def test_a_hand_over_follows_its_group_to_a_new_id(bot):
    notice, admin = call(bot, bot.member.at(GROUP)), bot.admin.at(GROUP)
    admin.does(admin.event("moved", "-1005"))
    bot.mod.says("Hello.", bot_message=notice.message)
    assert "Hello." in sent_to(bot, "-1005")[-1]


@pytest.mark.parametrize("argument", ["", MEMBER, "77"])
@pytest.mark.parametrize("callers", [1, 2])
def test_release_in_a_public_group_tells_only_the_moderator_who_has_called(bot, callers, argument):
    for user in (MEMBER, "4")[:callers]:
        call(bot, bot.person(user))
    assert bot.mod.at(GROUP).says(f"/release {argument}").mode == "private"
    assert not sent_to(bot, GROUP.id)


def test_release_in_reply_to_a_notice_ends_that_hand_over(bot):
    notice, _ = call(bot, bot.member), call(bot, bot.person("4", name="Bob"))
    assert "Ann again" in bot.mod.says("/release", bot_message=notice.message)
    assert "is over" in sent_to(bot, MEMBER)[-1]
    assert list(bot.app.handovers.waiting().values()) == ["Bob"]


def test_an_admin_can_try_it_alone_in_a_private_chat(community):
    bot = community()
    bot.admin.says("/human")
    notice = sent_to(bot, ADMIN)[0]
    bot.admin.says("An answer.", bot_message=notice.message)
    assert "a moderator, writes" in sent_to(bot, ADMIN)[-2]


def test_forget_takes_the_relayed_copies_out_of_the_moderators_chat(bot):
    notice = call(bot, bot.member, "zebra one")
    bot.member.says("zebra two", attachments=(PICTURE,))
    relayed = bot.told()
    bot.mod.says("About your zebra", bot_message=relayed.message)
    others = call(bot, bot.person("4"))
    assert "out of their chat" in bot.member.presses(bot.member.says("/forget"), "Yes, erase")
    bot.settle()
    assert {notice.message, relayed.message} <= set(bot.outbox.deleted) and others.message not in bot.outbox.deleted
    with bot.app.db.read() as connection:
        assert "zebra" not in str([connection.execute(table.select()).all() for table in tables.metadata.sorted_tables])
    assert bot.member.says("opening hours").text == "From 9 to 5."


def test_it_ends_with_an_offer_to_save_the_answer_under_a_title_that_is_not_the_members_words(bot):
    bot.member.says("hello")
    notice = call(bot, bot.member, "qwzx my box came soaked vbnk")
    bot.mod.says("We replace wet parcels for free.", bot_message=notice.message)
    assert "We replace wet parcels" in bot.moderator.presses(bot.mod.presses(notice, "Done"), "Save")
    assert bot.moderator.says("qwzx my box came soaked vbnk") and len(bot.app.kb.current.faq.intents) == 4
    bot.moderator.says("What if my parcel is wet?")
    assert bot.person("4").says("What if my parcel is wet?").text == "We replace wet parcels for free."
    assert [message.text for message in bot.log() if message.label] == ["qwzx my box came soaked vbnk"]


def test_with_no_answer_from_a_moderator_there_is_nothing_to_save(bot):
    assert not bot.mod.presses(call(bot, bot.member), "Done").buttons


def test_calling_it_off_and_calling_again_pings_the_moderators_once(community):
    bot = community(discord={"moderator_roles": [7]}, conversation={"ping_moderators": True})
    bot.person(ADMIN, "discord").at(MODS).says("/mod here")
    for _ in range(3):
        bot.member.presses(bot.member.says("/human"), "Never mind")
    assert [seen.reply.ping_role for seen in sent_to(bot, MODS.id) if seen.buttons] == ["7", "", ""]
