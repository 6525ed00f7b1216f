"""What is particular to Telegram."""

import asyncio

import aiohttp
import pytest

from adapters.base import Button, Chat, File, Person, Reply, SetupError, Undeliverable
from adapters.settings import TelegramSettings
from adapters.telegram.adapter import profile
from adapters.telegram.rendering import render
from tests.adapters.conftest import ADMIN, ANN, BOB, Bot, adapter_for, running, until
from tests.fakes.botapi import chat_of, user_of
from tests.fakes.telegram import FakeTelegram


@pytest.fixture
def platform():
    return "telegram"


@pytest.fixture
def hook(unused_tcp_port):
    url = f"http://127.0.0.1:{unused_tcp_port}/telegram"
    return {"webhook_url": url, "webhook_port": unused_tcp_port, "webhook_secret": "open-sesame"}


@pytest.mark.parametrize("by_webhook", [False, True])
async def test_an_update_is_confirmed_only_once_it_is_committed(fake, hook, by_webhook):
    async with running(fake, **(hook if by_webhook else {})) as bot:
        bot.accepting.clear()
        fake.dm(ANN, "hello")
        await fake.quiet(0.1)
        assert len(fake.pending) == 1
        bot.failures = 1
        bot.accepting.set()
        assert (await bot.hears()).text == "hello"
        await until(lambda: not fake.pending)


async def test_the_webhook_takes_nothing_without_the_secret_or_that_is_not_an_update(fake, hook):
    update = {"update_id": 1, "message": fake.overhear(ADMIN, "x").raw | {"text": "/retrain@myna_bot"}}
    fake.pending.clear()
    async with running(fake, **hook) as bot, aiohttp.ClientSession() as session:

        async def status(secret, **body):
            headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
            async with session.post(hook["webhook_url"], headers=headers, **body) as response:
                return response.status

        assert [await status(secret, json=update) for secret in (None, "wrong", "열려라")] == [403] * 3
        assert await status("open-sesame", data="{") == 400
        assert await status("open-sesame", json=[1]) == 200
        assert bot.events.empty()
        assert await status("open-sesame", json=update) == 200
        assert (await bot.hears()).name == "retrain"


async def test_a_webhook_that_was_removed_is_set_again(fake, hook, monkeypatch):
    monkeypatch.setattr("adapters.telegram.adapter.WEBHOOK_CHECK", 0.02)
    async with running(fake, **hook) as bot:
        fake.webhook = {}
        fake.dm(ANN, "hello")
        assert (await bot.hears()).text == "hello"


async def test_a_webhook_that_cannot_work_says_which_setting_to_change(fake, hook):
    taken = hook | {"webhook_port": int(fake.url.rpartition(":")[2])}
    for changes, setting in [(taken, "webhook_port"), (hook | {"webhook_url": "https://bot.invalid/"}, "webhook_url")]:
        bot = Bot(adapter_for(fake, **changes))
        await bot.adapter.open(bot)
        with pytest.raises(SetupError, match=setting):
            await bot.adapter.listen()
        await bot.adapter.close()


async def test_polling_takes_over_from_a_webhook_and_keeps_the_backlog(fake):
    fake.webhook = {"url": "left over"}
    fake.dm(ANN, "sent while the bot was away")
    async with running(fake) as bot:
        assert (await bot.hears()).text == "sent while the bot was away"


async def test_a_second_poller_is_reported_and_outlasted(fake, bot, caplog):
    fake.conflict(times=2)
    fake.dm(ANN, "hello")
    assert (await bot.hears()).text == "hello"
    assert "another program is receiving this bot's messages" in caplog.text


async def test_a_group_that_became_a_supergroup_still_gets_its_answer(fake, bot):
    fake.mention(ANN, "hello")
    new = fake.migrate()
    await bot.answers("Hi")
    assert (await fake.next_reply()).chat == new
    moved = await bot.hears()
    assert (moved.kind, moved.chat.id, moved.text) == ("moved", str(fake.group), str(new))


@pytest.mark.parametrize("announced", [True, False])
async def test_an_arrival_in_a_group_is_told_once_and_warns_of_privacy_mode(announced, monkeypatch):
    monkeypatch.setattr("adapters.telegram.adapter.MIGRATION_WAIT", 0.05)
    async with FakeTelegram(hears=False) as fake, running(fake) as bot:
        fake.add_to_group(ANN, announced=announced)
        event = await bot.hears()
        await fake.quiet(0.1)
    assert (event.text, event.sender.id, bot.events.empty()) == ("privacy_mode", str(ANN), True)


async def test_in_a_group_it_takes_only_its_own_commands(fake, bot):
    for text in ["/ask@other_bot one", "/weather two", "/ASK@Myna_Bot three", "/ask four", "/weather@myna_bot five"]:
        fake.overhear(ANN, text)
    assert [(await bot.hears()).text for _ in range(3)] == ["three", "four", "five"]


@pytest.mark.parametrize(
    ("written", "text", "addressed"),
    [
        ("🙂🙂 @MYNA_bot, hello", "🙂🙂 hello", True),
        ("영업시간 알려줘@myna_bot", "영업시간 알려줘", True),
        ("@myna_bot几点开门", "几点开门", True),
        ("ask @myna_bot2", "ask @myna_bot2", False),
        ("write to me@myna_bot.org", "write to me@myna_bot.org", False),
    ],
)
async def test_it_knows_its_name_among_other_text(fake, bot, written, text, addressed):
    fake.overhear(ANN, written)
    event = await bot.hears()
    assert (event.text, event.addressed) == (text, addressed)


async def test_a_caption_counts_and_stickers_and_channel_posts_do_not(fake, bot):
    fake.dm(ANN, None, dice={"emoji": "🎲", "value": 3})
    fake.overhear(777000, "news", is_automatic_forward=True, sender_chat=chat_of(-5))
    fake.dm(ANN, None, caption="what is this error?")
    assert (await bot.hears()).text == "what is this error?"


async def test_a_chain_of_replies_is_not_a_topic(fake, bot):
    fake.mention(ANN, "hello", message_thread_id=55)
    assert (await bot.hears()).chat.topic == ""


async def test_an_anonymous_admin_is_heard_but_is_nobody(fake, bot):
    fake.mention(1087968824, "hello", bot=True, sender_chat=chat_of(fake.group))
    event = await bot.hears()
    assert event.sender == Person(str(fake.group), "Garden", anonymous=True)
    with pytest.raises(Undeliverable):
        await bot.adapter.reply(event, [Reply("secret", mode="private")])
    assert not fake.sent


async def test_forwarded_words_are_not_the_forwarders(fake, bot):
    fake.dm(ADMIN, "/retrain", forward_origin={"type": "user", "date": 1, "sender_user": user_of(BOB)})
    event = await bot.hears()
    assert (event.kind, event.sender.anonymous) == ("message", True)


async def test_staff_get_the_full_menu_for_as_long_as_they_are_staff(fake, bot):
    await until(lambda: len(fake.menus) == 6)
    assert list(fake.menus[None, None]) == ["ask", "faq"]
    assert fake.menus[None, "ko"]["ask"] == "질문하기"
    assert "review" in fake.menus[ADMIN, "zh"]
    bot.admins = [str(BOB)]
    fake.dm(ADMIN, "hello")
    fake.dm(BOB, "hello")
    await until(lambda: "review" in fake.menus.get((BOB, "zh"), ()) and "review" not in fake.menus[ADMIN, "zh"])


async def test_a_form_button_is_left_out(fake, bot):
    fake.dm(ANN, "hello")
    await bot.answers(Reply("Reword it", [[Button("Type", "a", form=True)], [Button("Skip", "b")]]))
    assert (await fake.next_reply()).buttons == ["Skip"]


async def test_a_link_that_telegram_refuses_is_spelled_out(fake):
    async with running(fake) as bot:
        await bot.adapter.send(Person(str(ANN)), Reply("See [the wiki](http://wiki/start), @alice"))
    sent = await fake.next_reply()
    assert (sent.text, sent.pings) == ("See the wiki (http://wiki/start), @\u2060alice", [])


async def test_a_busy_group_waits_while_other_chats_go_on(fake):
    group = Chat(str(fake.group), str(fake.group))
    async with running(fake, max_messages_per_second=1000) as bot:
        burst = asyncio.gather(*(bot.adapter.send(group, Reply("Hi")) for _ in range(30)))
        await until(lambda: len(fake.sent) == 3)
        await bot.adapter.send(Person(str(ANN)), Reply("Hi"))
        burst.cancel()
        await asyncio.gather(burst, return_exceptions=True)
    assert [sent.to for sent in fake.sent] == [None, None, None, ANN]


def test_formatting_becomes_entities_in_utf16_units():
    part = render(Reply("🙂 **bold** [site](https://example.org) `code`\n```py\nx = 1\n```"))[0].fields()
    assert part["text"] == "🙂 bold site code\nx = 1"
    assert part["entities"] == [
        {"type": "bold", "offset": 3, "length": 4},
        {"type": "text_link", "offset": 8, "length": 4, "url": "https://example.org"},
        {"type": "code", "offset": 13, "length": 4},
        {"type": "pre", "offset": 18, "length": 5, "language": "py"},
    ]


@pytest.mark.parametrize(
    "written",
    ["🙂 **Read** [the *short* rules](https://x.org/a) ~~now~~", "***both*** and **`code`**", "```py\n  x = 1\n```"],
)
async def test_what_staff_format_arrives_as_markdown_and_members_text_stays_plain(fake, bot, written):
    typed = render(Reply(written))[0].fields()
    for user in (ADMIN, ANN):
        fake.dm(user, typed["text"], entities=typed["entities"])
    assert [(await bot.hears()).text for _ in range(2)] == [written, typed["text"].strip()]


async def test_a_formatted_space_stays_outside_the_markers(fake, bot):
    fake.dm(ADMIN, "/teach Note: closed", entities=[{"type": "bold", "offset": 6, "length": 7}])
    event = await bot.hears()
    assert (event.name, event.text) == ("teach", "**Note:** closed")


def test_names_and_addresses_with_an_at_sign_still_lead_where_they_should():
    part = render(Reply("Ask @help_desk, see youtube.com/@myna. Or https://x.org/@a/b, `@code`, me@mail.org"))[
        0
    ].fields()
    assert [entity["url"] for entity in part["entities"] if "url" in entity] == [
        "https://t.me/help_desk",
        "https://youtube.com/@myna",
        "https://x.org/@a/b",
    ]


async def test_a_refused_part_is_sent_plain_and_the_others_only_once(fake):
    text = "\n\n".join(
        ["**one** " * 50 + "x " * 1800, "[two](http://wiki/a) " + "y " * 1900, "**three** " + "z " * 1900]
    )
    async with running(fake) as bot:
        await bot.adapter.send(Person(str(ANN)), Reply(text))
    assert [(sent.text[:3], "entities" in sent.raw) for sent in fake.sent] == [
        ("one", True),
        ("two", False),
        ("thr", True),
    ]


async def test_a_picture_that_is_refused_as_a_photo_goes_as_a_file(fake):
    async with running(fake) as bot:
        await bot.adapter.send(Person(str(ANN)), Reply("", files=[File("odd.png", b"odd")]))
    assert (fake.sent[0].files, fake.calls.count("sendDocument")) == ({"odd.png": b"odd"}, 1)


async def test_a_channels_direct_messages_are_answered_in_the_subscribers_conversation(fake, bot):
    fake.write_to_channel(ANN, "when do you open?")
    assert (await bot.answers(Reply("At nine.", [[Button("More", "more")]]))).addressed
    fake.press(ANN, await fake.next_reply(), "More")
    await bot.answers("Until five.")
    assert [sent.topic for sent in fake.sent] == [ANN, ANN]


async def test_everything_stays_among_a_posts_comments(fake, bot):
    thread = fake.open_comments()
    fake.command(ANN, "faq", chat=fake.group, topic=thread)
    assert (await bot.answers(Reply("Pick", [[Button("1", "faq:1")]]))).quoted is None
    fake.press(ANN, await fake.next_reply(), "1")
    event = await bot.answers(Reply("long " * 1000, files=[File("a.txt", b"a")]))
    await bot.adapter.send(event.chat, Reply("Later"))
    assert [sent.topic for sent in fake.sent] == [thread] * 5


async def test_an_anonymous_admins_press_is_known_for_theirs(fake, bot):
    fake.anonymously(ADMIN)
    fake.mention(ADMIN, "hello")
    asker = (await bot.answers(Reply("Pick", [[Button("1", "faq:1")]]))).sender
    for user in (ADMIN, BOB):
        fake.press(user, fake.sent[0], "1")
    assert [(await bot.hears()).alias for _ in range(2)] == [asker, None]


async def test_a_webhook_set_while_polling_is_reported_and_removed(fake, bot):
    fake.webhook = {"url": "https://other.invalid/secret"}
    assert (await profile(TelegramSettings(**fake.settings()))).webhook == "other.invalid"
    fake.dm(ANN, "hello")
    assert (await bot.hears()).text == "hello"


async def test_a_migration_is_no_arrival(fake, bot, monkeypatch):
    monkeypatch.setattr("adapters.telegram.adapter.MIGRATION_WAIT", 0.05)
    fake.migrate()
    first, second = await bot.hears(), await bot.hears()
    await fake.quiet(0.1)
    assert (first.kind, first, bot.events.empty()) == ("moved", second, True)


async def test_a_member_named_by_username_can_be_notified(fake, bot):
    fake.overhear(ADMIN, "/faq@myna_bot @ann_k parking")
    event = await bot.hears()
    await bot.adapter.reply(event, [Reply("Behind the hall.", ping_person=event.member)])
    assert (event.text, fake.sent[0].pings) == ("parking", ["@ann_k"])
