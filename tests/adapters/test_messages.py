"""What a message carries besides its words, and what can be done with the bot's own, on every platform."""

from time import time

import pytest
from pydantic import TypeAdapter

from adapters.base import NO_ACCESS, Access, Button, Chat, Event, File, Person, Reply, Undeliverable
from adapters.discord import adapter as discord
from adapters.telegram import adapter as telegram
from tests.adapters.conftest import ADAPTERS, ADMIN, ANN, BOB

PICTURE, MANUAL = File("메뉴.png", b"\x89PNG picture"), File("manual.pdf", b"%PDF manual")


def group_of(fake):
    return Chat(str(fake.group), str(fake.group))


async def test_an_event_says_when_it_was_written_unless_that_cannot_be(fake, bot):
    fake.dm(ANN, "hello", ago=3600)
    fake.dm(ANN, "hello", ago=30 * 24 * 3600)
    assert (await bot.hears()).written == pytest.approx(time() - 3600, abs=60)
    assert (await bot.hears()).written == 0


async def test_a_reply_carries_the_persons_message_or_the_bots(fake, bot):
    question = fake.overhear(ANN, "where do I park?")
    await bot.hears()
    fake.reply_to(BOB, question, "", mention=True)
    event = await bot.hears()
    assert (event.text, event.addressed, event.bot_message) == ("", True, None)
    assert (event.quoted.id, event.quoted.sender.id, event.quoted.text) == (str(question.id), "21", "where do I park?")
    [[answer]] = await bot.adapter.reply(event.quoted, [Reply("Behind the hall.")])
    fake.reply_to(ANN, await fake.next_reply(), "that didn't work")
    event = await bot.hears()
    assert (event.quoted, event.bot_message, event.bot_message.text) == (None, answer, "Behind the hall.")


@pytest.mark.parametrize("way", ["command", "mention", "press"])
async def test_an_answer_can_reply_to_someone_elses_question(fake, bot, way):
    question = fake.overhear(ANN, "where do I park?")
    await bot.hears()
    fake.command(BOB, "ask", on=question) if way == "command" else fake.reply_to(BOB, question, "", mention=True)
    if way == "press":
        await bot.answers(Reply("Which?", [[Button("1", "faq:1")]]))
        fake.press(BOB, fake.sent[0], "1")
    await bot.answers(Reply("Behind the hall.", quoting=str(question.id)))
    assert [sent.quotes for sent in fake.sent if sent.text == "Behind the hall."] == [question.id]
    assert not fake.spinning


async def test_a_forward_is_read_but_is_no_command_and_not_the_forwarders(fake, bot):
    fake.forward(ADMIN, "/retrain", files={"log.txt": b"error"})
    event = await bot.hears()
    assert (event.kind, event.text, event.forwarded, event.sender.anonymous) == ("message", "/retrain", True, True)
    assert [file.name for file in event.attachments] == ["log.txt"]


async def test_an_attachment_is_fetched_within_a_limit_also_from_a_stored_event(fake, bot):
    fake.dm(ANN, "it fails", files={"log.txt": b"x" * 100})
    (log,) = TypeAdapter(Event).validate_json(TypeAdapter(Event).dump_json(await bot.hears())).attachments
    assert (log.name, log.type, log.size) == ("log.txt", "text/plain", 100)
    assert await bot.adapter.fetch(log, 100) == b"x" * 100
    assert await bot.adapter.fetch(log, 99) is None
    assert await bot.adapter.fetch(type(log)(log.name, log.type, 0, log.source), 99) is None


async def test_a_picture_comes_alone_or_with_a_command(fake, bot):
    for text in ("", "/label parking"):
        fake.dm(ADMIN, text, files={PICTURE.name: PICTURE.data})
    alone, command = await bot.hears(), await bot.hears()
    assert (alone.text, alone.attachments[0].type[:6], command.name) == ("", "image/", "label")
    assert await bot.adapter.fetch(command.attachments[0], 1000) == PICTURE.data


@pytest.mark.parametrize("text", ["Here.", ""])
@pytest.mark.parametrize("by_command", [False, True])
async def test_files_are_sent_as_files_also_when_a_try_fails(fake, bot, text, by_command):
    fake.command(ANN, "ask", "menu?") if by_command else fake.dm(ANN, "menu?")
    fake.fail(429, retry_after=0.01)
    await bot.answers(Reply(text, [[Button("Thanks", "up")]], files=[PICTURE, MANUAL]))
    assert [File(*file) for sent in fake.sent for file in sent.files.items()] == [PICTURE, MANUAL]
    assert ["".join(sent.text for sent in fake.sent), *(b for sent in fake.sent for b in sent.buttons)] == [
        text,
        "Thanks",
    ]
    assert not fake.spinning


async def test_a_refused_file_does_not_stop_the_words(fake, bot):
    fake.deny("attach")
    with pytest.raises(Undeliverable) as failure:
        await bot.adapter.send(group_of(fake), Reply("Here.", files=[PICTURE]))
    assert [(str(sent.id), sent.text) for sent in fake.sent] == [(failure.value.sent[0].id, "Here.")]


@pytest.mark.parametrize("by_command", [False, True])
async def test_the_bot_rewrites_and_deletes_its_own_message(fake, bot, by_command):
    fake.command(ANN, "ask", "when?", chat=fake.group) if by_command else fake.mention(ANN, "when?")
    [[answer]] = await bot.adapter.reply(await bot.hears(), [Reply("At eight.", [[Button("Wrong", "no")]])])
    fake.press(ADMIN, fake.sent[0], "Wrong")
    assert (await bot.answers()).bot_message == answer
    assert await bot.adapter.rewrite(answer, Reply("At nine.")) == [answer]
    await bot.adapter.delete(answer)
    await bot.adapter.delete(answer)
    assert [(sent.kind, sent.text, sent.buttons) for sent in fake.sent[1:]] == [
        ("replace", "At nine.", []),
        ("delete", "", []),
    ]
    assert {str(sent.id) for sent in fake.sent} == {answer.id}


async def test_a_command_names_a_member_and_the_reply_notifies_only_them(fake, bot):
    fake.command(ADMIN, "faq", "parking", chat=fake.group, member=ANN)
    event = await bot.hears()
    assert (event.text, event.member.id, event.member.name) == ("parking", "21", "User21")
    await bot.adapter.reply(event, [Reply("Ask @someone, <@22> or [me](tg://user?id=22).", ping_person=event.member)])
    assert (await fake.next_reply()).pings == [{"telegram": "tg://user?id=21", "discord": "<@21>"}[fake.platform]]


async def test_a_notice_links_to_the_person_and_the_message_and_the_answer_quotes_it(fake, bot):
    question = fake.mention(ANN, "help", topic=7)
    event = await bot.hears()
    person, place = bot.adapter.person_link(event.sender), bot.adapter.message_link(event.chat, event.id)
    assert (person, place) == {
        "telegram": ("tg://user?id=21", f"https://t.me/c/1000000001/7/{question.id}"),
        "discord": ("https://discord.com/users/21", f"https://discord.com/channels/{fake.group}/7/{question.id}"),
    }[fake.platform]
    await bot.adapter.send(Person(str(ADMIN)), Reply(f"[Ann]({person}) asks", about=event.sender))
    await bot.adapter.send(event.chat, Reply("Coming"), event.id)
    assert person in str(fake.sent[0].raw)
    assert (fake.sent[1].topic, fake.sent[1].quotes) == (7, question.id)


@pytest.mark.parametrize("denied", [None, "attach", "write", "read"])
async def test_it_knows_what_it_may_do_in_a_chat(fake, bot, denied):
    fake.deny(*filter(None, [denied]))
    fake.dm(ANN, "the change has arrived")
    await bot.hears()
    module = {"telegram": telegram, "discord": discord}[fake.platform]
    offline = await module.access(ADAPTERS[fake.platform][1](**fake.settings()), group_of(fake))
    assert await bot.adapter.access(group_of(fake)) == offline
    assert (offline.read, offline.write, offline.attach) == (denied != "read", denied in (None, "attach"), not denied)
    assert offline == {None: Access(), "read": NO_ACCESS}.get(denied, offline)


async def test_half_an_emoji_anywhere_can_be_stored(fake, bot):
    half = "a\ud83d"
    sender = {"from": {"id": ANN, "is_bot": False, "first_name": half, "username": half, "language_code": half}}
    author = {"author": {"id": str(ANN), "username": half, "discriminator": "0", "avatar": None}}
    fake.dm(ANN, half, files={f"{half}.txt": b"x"}, **(sender if fake.platform == "telegram" else author))
    fake.command(ANN, "ask", half, locale=half)
    for _ in range(2):
        assert b"a?" in TypeAdapter(Event).dump_json(await bot.hears())
