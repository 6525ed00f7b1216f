"""Discord's forums and Telegram's topics."""

import pytest

from adapters.base import Button, Channel, Chat, Reply, Undeliverable
from tests.adapters.conftest import ADMIN, ANN, BOB, running, until
from tests.fakes.discord import FakeDiscord

on_discord = pytest.mark.parametrize("platform", ["discord"])


@on_discord
@pytest.mark.parametrize("kind", ["forum", "media"])
@pytest.mark.parametrize("mention", [False, True])
@pytest.mark.parametrize("announced", [True, False])
async def test_a_post_opens_with_its_title_and_later_talk_has_none(fake, bot, kind, mention, announced):
    forum = getattr(fake, kind)
    post = fake.open_post(ANN, "No sound", "since Monday", mention=mention, forum=forum, announced=announced)
    fake.overhear(BOB, "same here", topic=post.topic)
    first, later = await bot.answers("Unmute it."), await bot.hears()
    assert (first.text, first.opens, first.addressed) == ("No sound\nsince Monday", True, mention)
    assert (later.text, later.opens) == ("same here", False)
    assert (first.chat.parent, first.chat.post, later.chat) == (str(forum), True, first.chat)
    assert (await fake.next_reply()).topic == post.topic
    assert fake.calls.count("channel") == (not announced)


@on_discord
async def test_a_post_that_cannot_be_looked_up_is_an_ordinary_message(fake, bot):
    fake.missing.add("channel")
    fake.open_post(ANN, "No sound", "since Monday", mention=True, announced=False)
    event = await bot.hears()
    assert (event.text, event.opens) == ("since Monday", False)


@on_discord
async def test_a_title_with_only_a_screenshot_or_a_mention_is_the_question(fake, bot):
    fake.open_post(ANN, "No sound", "", files={"screen.png": b"picture"})
    fake.open_post(ANN, "No picture", "", mention=True)
    assert [(await bot.hears()).text for _ in range(2)] == ["No sound", "No picture"]


@on_discord
async def test_a_post_is_a_command_only_after_a_mention(fake, bot):
    fake.open_post(ANN, "/tmp is full", "/var too")
    fake.open_post(ADMIN, "Setting up", "/listen on", mention=True)
    question, command = await bot.hears(), await bot.hears()
    assert (question.kind, question.text) == ("message", "/tmp is full\n/var too")
    assert (command.name, command.text, command.chat.post) == ("listen", "on", True)


@on_discord
async def test_a_thread_of_an_ordinary_channel_is_no_post(fake, bot):
    fake.overhear(ANN, "hello", topic=7)
    event = await bot.hears()
    assert (event.text, event.opens, event.chat.post) == ("hello", False, False)


async def test_without_the_content_intent_only_a_post_that_mentions_the_bot_is_read():
    async with FakeDiscord(hears=False) as fake, running(fake) as bot:
        fake.open_post(ANN, "Hidden", "words", files={"screen.png": b"picture"})
        fake.open_post(ANN, "No sound", "since Monday", mention=True)
        assert (await bot.hears()).text == "No sound\nsince Monday"


async def test_a_command_in_a_post_that_is_not_cached_knows_its_forum_and_title():
    async with FakeDiscord() as fake, running(fake) as bot:
        await until(lambda: bot.adapter.status.healthy)
        sessions, fake.sessions = fake.sessions, {}
        post = fake.open_post(ANN, "No sound", "since Monday")
        fake.sessions = sessions
        fake.command(ADMIN, "label", on=post)
        event = await bot.hears()
    assert (event.chat.parent, event.chat.post) == (str(fake.forum), True)
    assert event.quoted.text == "No sound\nsince Monday"


async def test_a_forum_is_listed_and_takes_no_message():
    async with FakeDiscord() as fake, running(fake) as bot:
        fake.mention(ANN, "hello")
        channels = await bot.adapter.channels((await bot.hears()).chat.community)
        assert channels[:2] == [Channel(str(fake.group), "general"), Channel(str(fake.forum), "help", forum=True)]
        with pytest.raises(Undeliverable, match="50008"):
            await bot.adapter.send(Chat(str(fake.forum), str(fake.group)), Reply("Hi"))


@pytest.mark.parametrize("platform", ["telegram"])
async def test_a_new_topic_comes_before_its_first_message(fake, bot):
    post = fake.open_post(ANN, "No sound", "since Monday")
    opened, first = await bot.hears(), await bot.hears()
    assert (opened.kind, opened.text, opened.addressed) == ("opened", "No sound", False)
    assert (first.text, first.chat.topic) == ("since Monday", str(post.topic))
    assert (opened.chat, opened.sender) == (first.chat, first.sender)


@pytest.mark.parametrize("mode", ["post", "replace"])
async def test_a_long_answer_keeps_its_code_whole_and_has_its_buttons_at_the_end(fake, bot, mode):
    code = [f"    run --step {step} **not bold**" for step in range(300)]
    blocks = (f"Next:\n```sh\n{chr(10).join(part)}\n```" for part in (code[:40], code[40:90], code[90:]))
    answer = Reply("\n\n".join(blocks), [[Button("Helped", "helped")]], mode)
    said = fake.mention(ANN, "how?", topic=7)
    if mode == "replace":
        await bot.answers(Reply("This?", [[Button("1", "meant")]]))
        fake.press(ANN, await fake.next_reply(), "1")
        fake.sent.clear()
    await bot.answers(answer)
    assert [line for part in fake.sent for line in part.text.splitlines() if "run" in line] == code
    assert [part.buttons for part in fake.sent] == [[]] * (len(fake.sent) - 1) + [["Helped"]]
    assert {(part.topic, part.to) for part in fake.sent} == {(said.topic, None)}
