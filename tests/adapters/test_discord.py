"""What is particular to Discord."""

import asyncio

import pytest

from adapters.base import Button, Chat, Reply, SetupError
from tests.adapters.conftest import ADMIN, ANN, BOB, running, until
from tests.fakes.discord import FakeDiscord
from tests.fakes.gateway import BOT_ROLE, CONTENT_INTENT, QUIET_ROLE

PRIVILEGED = 1 << 1 | 1 << 8 | CONTENT_INTENT


@pytest.fixture
def platform():
    return "discord"


async def test_it_needs_no_privileged_intent():
    async with FakeDiscord(hears=False) as fake, running(fake) as bot:
        fake.mention(ANN, "hello")
        assert (await bot.hears()).text == "hello"
    assert [asked["intents"] & PRIVILEGED for asked in fake.identified] == [0]


async def test_it_goes_on_without_the_content_intent_once_that_is_switched_off(fake, bot):
    fake.hears = False
    fake.drop(resumable=False)
    await fake.connected(10)
    fake.mention(ANN, "hello")
    assert (await bot.hears()).text == "hello"
    assert bot.adapter.status.deaf == "content_intent"


async def test_a_dropped_connection_resumes_and_a_lost_session_starts_anew(fake, bot):
    for resumable, sessions in [(True, 1), (False, 2)]:
        await until(lambda: bot.adapter.status.healthy)
        fake.drop(4000, resumable=resumable)
        await fake.connected(10)
        assert len(fake.identified) == sessions


async def test_too_few_shards_is_explained(fake, bot):
    fake.drop(4011)
    with pytest.raises(SetupError, match="shard_count"):
        await asyncio.wait_for(bot.listening, 10)


async def test_each_process_gets_the_servers_of_its_shards(fake):
    fake.group = fake._guilds[0] = 902 << 22
    async with running(fake, shard_count=3, shards=[0]) as first, running(fake, shard_count=3, shards=[1, 2]) as second:
        await until(lambda: first.adapter.status.healthy and second.adapter.status.healthy)
        fake.dm(ANN, "private")
        fake.mention(ANN, "in a thread", topic=7)
        assert (await first.hears()).text == "private"
        assert (await second.hears()).chat.parent == str(fake.group)
    assert sorted(asked["shard"] for asked in fake.identified) == [[0, 3], [1, 3], [2, 3]]


async def test_a_flood_is_left_unread_until_there_is_room(fake, bot, monkeypatch):
    monkeypatch.setattr("adapters.discord.adapter.BACKLOG", 20)
    bot.accepting.clear()
    for number in range(300):
        fake.dm(ANN, str(number))
    await fake.quiet(0.1)
    assert 20 <= len(bot.adapter._backlog) <= 40
    bot.accepting.set()
    assert [(await bot.hears()).text for _ in range(300)] == [str(number) for number in range(300)]


async def test_what_was_read_is_committed_before_it_stops(fake, bot):
    bot.accepting.clear()
    fake.dm(ANN, "hello")
    await until(lambda: bot.adapter._backlog)
    bot.listening.cancel()
    asyncio.get_running_loop().call_later(0.05, bot.accepting.set)
    assert (await bot.hears()).text == "hello"


async def test_announcements_webhooks_and_system_messages_are_ignored(fake, bot):
    fake.overhear(ADMIN, "@everyone the shop is closed")
    fake.mention(BOB, "from a webhook", webhook_id="9")
    fake.mention(BOB, "a new thread's name", type=18)
    fake.overhear(ANN, f"<@&{BOT_ROLE}> hello", roles=[5])
    event = await bot.hears()
    assert (event.text, event.addressed, event.sender.roles) == ("hello", True, ("5",))


async def test_a_thread_knows_its_channel(fake, bot):
    fake.mention(ANN, "hello", topic=7)
    fake.command(ANN, "ask", "hello", chat=fake.group, topic=7, locale="ko")
    message, command = await bot.hears(), await bot.hears()
    assert message.chat == command.chat == Chat("7", str(fake.group), parent=str(fake.group), title="Garden #help")
    assert command.sender.locale == "ko"


async def test_it_answers_where_it_may_not_quote(fake, bot):
    fake.reads_history = False
    fake.mention(ANN, "hello")
    await bot.answers("Hi")
    assert [(sent.text, sent.quotes) for sent in fake.sent] == [("Hi", None)]


async def test_only_the_named_role_is_pinged(fake, bot):
    await bot.adapter.send(Chat(str(fake.group), str(fake.group)), Reply("<@&6> @everyone help", ping_role="5"))
    assert (await fake.next_reply()).pings == ["<@&5>"]


async def test_the_menu_becomes_slash_commands_and_a_context_menu(fake, bot):
    await until(lambda: fake.commands)
    ask, _, faq, *_ = fake.commands
    assert ask["description_localizations"] == {"ko": "질문하기", "zh-CN": "提问"}
    assert (ask["options"][0]["required"], faq["options"][0]["autocomplete"]) == (True, True)
    assert [option["type"] for option in faq["options"]] == [3, 6]
    assert [command["name"] for command in fake.commands if command["type"] == 3] == ["Ask", "Label"]


async def test_an_argument_is_completed_while_it_is_typed(fake, bot):
    offers = await fake.complete(ANN, "faq", "ship")
    assert [value for _, value in offers] == [f"tag{number}" for number in range(25)]
    assert all(label.startswith("ship") and len(label) <= 100 for label, _ in offers)
    assert bot.events.empty()


async def test_a_command_is_deferred_however_busy_the_bot_is(fake, bot):
    bot.accepting.clear()
    fake.command(ANN, "ask", "hello")
    await until(lambda: all(each.thinking for each in fake.interactions.values()))
    bot.accepting.set()
    await bot.answers("Hi")
    assert [sent.text for sent in fake.sent] == ["Hi"]


async def test_a_form_comes_back_as_a_press_and_a_hidden_card_stays_hidden(fake, bot):
    fake.command(ADMIN, "review", chat=fake.group)
    await bot.answers(Reply("Card", [[Button("Reword it " * 9, "reword:5", form=True)]]))
    fake.fill(ADMIN, await fake.next_reply(), 0, "in my own words")
    event = await bot.answers(Reply("Saved", mode="replace"), "Next")
    assert (event.kind, event.name, event.text) == ("press", "reword:5", "in my own words")
    assert [(sent.text, sent.to) for sent in fake.sent] == [("Card", ADMIN), ("Saved", ADMIN), ("Next", ADMIN)]


@pytest.mark.parametrize(("name", "seen_by"), [("ask", None), ("review", ADMIN)])
@pytest.mark.parametrize("late", [0, 4])
async def test_an_interaction_that_lapsed_is_answered_by_an_ordinary_message(fake, name, seen_by, late):
    async with running(fake) as bot:
        fake.command(ADMIN, name, chat=fake.group, late=late)
        event = await bot.hears()
        fake.expire()
        await bot.adapter.reply(event, [Reply("Done")])
    assert [(sent.text, sent.chat, sent.to) for sent in fake.sent] == [("Done", seen_by or fake.group, seen_by)]


async def test_an_interactions_token_stays_out_of_warnings(fake, bot, caplog):
    fake.fail(429, retry_after=0.01)
    fake.command(ANN, "ask", "hello")
    await bot.answers("Hi")
    assert "rate limited" in caplog.text
    assert "interaction-token" not in caplog.text


async def test_without_the_intent_it_tells_of_words_that_it_was_meant_to_read():
    async with FakeDiscord(hears=False) as fake, running(fake) as bot:
        fake.command(ANN, "ask", "weather", chat=fake.group)
        await bot.answers("Which city?")
        fake.reply_to(ANN, await fake.next_reply(), "Seoul")
        fake.overhear(ANN, f"<@&{BOT_ROLE}> hello")
        fake.reply_to(ADMIN, fake.overhear(BOB, "I can help"), "/mod add", mention=True)
        reply, by_role, command = [await bot.hears() for _ in range(3)]
    assert [(event.hidden, event.addressed, event.text) for event in (reply, by_role)] == [(True, True, "")] * 2
    assert (command.hidden, command.quoted.hidden, command.quoted.sender.id) == (False, True, str(BOB))


async def test_a_slash_command_is_answered_where_the_bot_may_not_write_and_says_so(fake, bot):
    fake.deny("write")
    fake.command(ADMIN, "ask", "hello", chat=fake.group)
    event = await bot.answers(Reply("Hi", quoting="5"))
    assert ((await fake.next_reply()).text, (await bot.adapter.access(event)).write) == ("Hi", False)


async def test_it_knows_which_roles_it_can_ping(fake, bot):
    fake.mention(ANN, "hello", topic=7)
    chat = (await bot.hears()).chat
    assert [(await bot.adapter.access(chat, role)).ping for role in ("5", QUIET_ROLE, "404")] == [True, False, False]


async def test_a_moderator_by_role_keeps_it_in_direct_messages(fake):
    async with running(fake, moderator_roles=[5]) as bot:
        fake.mention(BOB, "/review", roles=[5])
        await bot.answers(Reply("Card", [[Button("Skip", "skip")]], mode="private"))
        fake.press(BOB, await fake.next_reply(), "Skip")
        assert (await bot.answers()).sender.roles == ("5",)
        for user, text in [(BOB, "/review"), (BOB, "and then")]:
            fake.dm(user, text)
        assert [(await bot.hears()).sender.roles for _ in range(2)] == [("5",), ()]
        fake.dm(ANN, "/review")
        assert (await bot.hears()).sender.roles == ()


async def test_the_menu_on_a_moderators_answer_brings_the_question_too(fake, bot):
    answer = fake.reply_to(ADMIN, fake.overhear(ANN, "where do I park?"), "Behind the hall.")
    fake.command(ADMIN, "label", on=answer)
    *_, event = [await bot.hears() for _ in range(3)]
    assert (event.quoted.text, event.quoted.quoted.text) == ("Behind the hall.", "where do I park?")
