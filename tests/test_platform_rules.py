"""The whole bot, with the real client libraries, where Telegram and Discord hide or refuse something."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from bot.operating import doctor
from bot.platforms import Platforms
from bot.serving.runner import adapters_for, serve
from tests.bot.community import FAQ, Community
from tests.bot.conftest import archives, quick_training  # noqa: F401
from tests.fakes.discord import FakeDiscord
from tests.fakes.gateway import BOT_ROLE, QUIET_ROLE
from tests.fakes.telegram import FakeTelegram

ADMIN, MODERATOR, ANN, BOB = 1, 2, 3, 4
WEATHER = {
    "tag": "weather",
    "patterns": ["how is the weather", "will it rain"],
    "slots": {"city": {"entity": "city", "required": True, "prompt": "Which city?"}},
    "responses": ["Sunny in {city}."],
}
CITIES = {"city": {"values": {"Seoul": [], "Busan": []}}}
PICTURE = b"\x89PNG\r\n\x1a\n a wet box"
STEPS = {"tag": "steps", "patterns": ["list every step"], "responses": ["Do the next step.\n\n" * 300]}


@pytest.fixture
async def start(tmp_path, quick_training):  # noqa: F811
    """Serves the given fakes. A setting under a platform's name adds to its table."""

    async def start(*fakes, **settings):
        for fake in fakes:
            await stack.enter_async_context(fake)
            settings[fake.platform] = fake.settings() | settings.get(fake.platform, {})
        bot = Community(tmp_path, {"intents": [*FAQ["intents"], WEATHER, STEPS], "entities": CITIES}, **settings)
        bot.close()
        bot.start(Platforms())
        stop = asyncio.Event()
        serving = asyncio.create_task(serve(bot.app, adapters_for(bot.settings), stop))
        stack.callback(bot.close)
        stack.push_async_callback(asyncio.wait_for, serving, 10)
        stack.callback(stop.set)
        for fake in fakes:
            await fake.connected(30)
        return bot

    async with AsyncExitStack() as stack:
        yield start


async def seen(fake, text, kind=None):
    """The next thing that the bot shows with this text in it."""
    while text not in (sent := await fake.next_reply()).text or kind not in (None, sent.kind):
        pass
    return sent


async def findings(bot, monkeypatch):
    monkeypatch.setattr(doctor, "load_settings", lambda config: bot.settings)
    return "\n".join(map(" ".join, await asyncio.to_thread(lambda: list(doctor.examine(None)))))


@pytest.mark.parametrize("order", [1, -1])
async def test_a_hand_over_runs_both_ways_across_platforms(start, order):
    members, team = (FakeTelegram(), FakeDiscord())[::order]
    await start(members, team)
    team.command(ADMIN, "mod", "here", chat=team.group)
    await seen(team, "moderators' chat")
    members.command(ANN, "human", "my parcel is wet")
    await seen(members, "told the moderators")
    members.dm(ANN, "look at this", files={"box.png": PICTURE})
    notice = await seen(team, "my parcel is wet")
    await seen(team, "look at this")
    while not any(sent.files for sent in team.sent):
        await team.next_reply()
    assert [list(sent.files.values()) for sent in team.sent if sent.files] == [[PICTURE]]
    said = team.reply_to(MODERATOR, notice, "We send a new one.")
    assert (await seen(members, "We send a new one.")).chat == ANN
    assert (await seen(team, "Sent to")).quotes == said.id
    team.press(MODERATOR, notice, "Done, let the bot answer")
    await seen(members, "is over")
    team.press(MODERATOR, await seen(team, "again"), "Save the answer to the FAQ")
    team.fill(MODERATOR, await seen(team, "We send a new one."), -1, "What if my parcel is damp?")
    await seen(team, "Added")
    members.dm(ANN, "What if my parcel is damp?")
    assert (await members.next_reply()).text == "We send a new one."
    assert not members.refused and not team.refused


@pytest.mark.parametrize("platform", [FakeTelegram, FakeDiscord])
async def test_pointing_correcting_and_releasing_in_a_group(start, platform):
    await start(fake := platform())
    question = fake.overhear(ANN, "opening hours")
    fake.reply_to(BOB, question, "", mention=True)
    assert (await seen(fake, "From 9 to 5.")).quotes == question.id
    fake.command(BOB, "ask", on=question)
    assert (await seen(fake, "From 9 to 5.")).quotes == question.id
    fake.command(BOB, "faq", on=question)
    fake.press(BOB, await seen(fake, "Which answer"), "1")
    assert (await seen(fake, "From 9 to 5.", "post")).quotes == question.id
    fake.command(BOB, "faq", "refund", chat=fake.group, member=ANN)
    assert (await seen(fake, "three days")).pings

    fake.mention(ANN, "list every step")
    parts = [await seen(fake, "next step")]
    while not parts[-1].buttons:
        parts.append(await fake.next_reply())
    fake.press(MODERATOR, parts[-1], "👎 Wrong")
    down = await seen(fake, "took this answer down", "replace")
    assert parts[1:] and {part.id for part in parts[:-1]} <= {sent.id for sent in fake.sent if sent.kind == "delete"}
    fake.press(MODERATOR, down, "1")
    await seen(fake, "Labelled")

    for member in (ANN, BOB):
        fake.command(member, "human")
        await seen(fake, "told the moderators")
    fake.dm(MODERATOR, "hello")
    fake.command(MODERATOR, "release", chat=fake.group)
    listing = await seen(fake, "Whom")
    assert MODERATOR in (listing.chat, listing.to)
    assert not fake.refused


async def test_without_the_content_intent_forms_and_hints_stand_in_for_hidden_words(start, monkeypatch):
    bot = await start(discord := FakeDiscord(hears=False))
    discord.command(ANN, "ask", "how is the weather", chat=discord.group)
    prompt = await seen(discord, "Which city?")
    discord.reply_to(ANN, prompt, "Seoul")
    await seen(discord, "Discord hid that")
    discord.fill(ANN, prompt, "Write", "Seoul")
    await seen(discord, "Sunny in Seoul.")

    question = discord.overhear(BOB, f"<@&{BOT_ROLE}> opening hours")
    await seen(discord, "not by my role")
    discord.reply_to(ANN, question, "", mention=True)
    await seen(discord, "Apps, then Ask")
    discord.reply_to(ADMIN, question, "/mod add", mention=True)
    await seen(discord, "is now a moderator")

    discord.command(ANN, "human", chat=discord.group)
    notice = await seen(discord, "asks for a moderator")
    discord.fill(ANN, await seen(discord, "press Write"), "Write", "it is order 7")
    await seen(discord, "it is order 7")
    discord.fill(ADMIN, notice, "Reply", "It left today.")
    assert (await seen(discord, "It left today.")).chat == discord.group
    assert "mention of its role" in await findings(bot, monkeypatch)
    assert not discord.refused


@pytest.mark.parametrize("platform", [FakeTelegram, FakeDiscord])
async def test_a_forwarded_question_is_answered(start, platform):
    await start(fake := platform())
    fake.forward(ANN, "opening hours")
    assert (await fake.next_reply()).text == "From 9 to 5."


@pytest.mark.parametrize(("right", "refusal"), [("read", "can't see that chat"), ("write", "may not write")])
async def test_mod_here_and_listen_refuse_a_channel_that_the_bot_cannot_use(start, right, refusal):
    bot = await start(discord := FakeDiscord())
    discord.deny(right)
    for name, argument in (("mod", "here"), ("listen", "on")):
        discord.command(ADMIN, name, argument, chat=discord.group)
        assert refusal in (await discord.next_reply()).text
    assert not bot.app.kb.current.roster.moderators_chats and not bot.app.kb.current.roster.listening


@pytest.mark.parametrize("platform", [FakeTelegram, FakeDiscord])
async def test_when_a_right_is_taken_away_later_the_admins_get_the_notice_and_doctor_says_why(
    start, platform, monkeypatch
):
    bot = await start(fake := platform())
    for name, argument in (("mod", "here"), ("listen", "on")):
        fake.command(ADMIN, name, argument, chat=fake.group)
        await fake.next_reply()
    assert "problem" not in await findings(bot, monkeypatch)
    fake.deny("write")
    fake.dm(ADMIN, "hello")
    fake.command(ANN, "human")
    assert (await seen(fake, "asks for a moderator")).chat == ADMIN
    found = await findings(bot, monkeypatch)
    assert "cannot write in the moderators' chat" in found and "but may not write in it" in found


async def test_a_role_that_cannot_be_pinged_is_reported(start, monkeypatch):
    discord = FakeDiscord()
    bot = await start(discord, discord={"moderator_roles": [QUIET_ROLE]}, conversation={"ping_moderators": True})
    discord.command(ADMIN, "mod", "here", chat=discord.group)
    assert "can't ping the moderators' role" in (await discord.next_reply()).text
    assert f"role {QUIET_ROLE} cannot be pinged" in await findings(bot, monkeypatch)


async def test_a_moderator_by_role_can_use_a_review_card_in_direct_messages(start):
    discord = FakeDiscord()
    await start(discord, discord={"moderator_roles": [7]})
    discord.dm(ANN, "qwzx vbnk?")
    await discord.next_reply()
    discord.mention(BOB, "/review", roles=(7,))
    card = await seen(discord, "qwzx")
    discord.press(BOB, card, "Skip")
    assert (card.chat, (await discord.next_reply()).kind) == (BOB, "replace")


async def test_a_telegram_channels_direct_messages_and_comments_are_answered_in_place(start):
    await start(telegram := FakeTelegram())
    asked = telegram.write_to_channel(ANN, "opening hours")
    answer = await seen(telegram, "From 9 to 5.")
    assert (answer.chat, answer.raw["direct_messages_topic_id"]) == (asked.chat, ANN)
    comments = telegram.open_comments()
    telegram.command(ANN, "faq", chat=telegram.group, topic=comments)
    telegram.press(ANN, listing := await seen(telegram, "Questions that"), "1")
    assert (await seen(telegram, "From 9 to 5.")).quotes == listing.id
    assert not telegram.refused


async def test_an_anonymous_admin_can_press_the_buttons_under_their_own_question(start):
    await start(telegram := FakeTelegram())
    telegram.anonymously(ANN)
    telegram.mention(ANN, "opening hours")
    answer = await telegram.next_reply()
    telegram.press(BOB, answer, "👍 Helped")
    assert "person who asked" in (await telegram.next_reply()).text
    telegram.press(ANN, answer, "👍 Helped")
    assert "Thanks" in (await telegram.next_reply()).text
    telegram.mention(ANN, "how is the weather")
    telegram.press(ANN, await telegram.next_reply(), "Cancel")
    await seen(telegram, "cancelled")


async def test_a_listed_group_that_becomes_a_supergroup_is_served_without_a_false_alarm(start):
    await start(telegram := FakeTelegram(), telegram={"communities": [FakeTelegram.group]})
    group = telegram.migrate()
    await telegram.quiet(1.5)
    telegram.mention(ANN, "opening hours", chat=group)
    assert (await telegram.next_reply()).text == "From 9 to 5."


async def test_a_webhook_of_another_program_is_reported_and_does_not_stop_the_bot(start, monkeypatch):
    bot = await start(telegram := FakeTelegram())
    telegram.missing.add("deleteWebhook")
    telegram.webhook = {"url": "https://other.invalid/secret"}
    found = await findings(bot, monkeypatch)
    assert "problem telegram Another program has set a webhook at other.invalid" in found and "secret" not in found
    telegram.missing.clear()
    telegram.dm(ANN, "opening hours")
    assert (await telegram.next_reply(20)).text == "From 9 to 5."


async def test_a_message_that_arrives_together_with_human_is_passed_on(start):
    await start(telegram := FakeTelegram())
    telegram.command(ANN, "human")
    telegram.dm(ANN, "it is order 7")
    assert (await seen(telegram, "it is order 7")).chat == ADMIN
