"""What every platform's adapter does, with the real client library against a fake server."""

import pytest
from pydantic import TypeAdapter

from adapters.base import Button, Chat, Event, Person, Reply, Undeliverable
from adapters.markup import escape
from tests.adapters.conftest import ADMIN, ANN, BOB, FAKES, running, until

CARD = Reply("Did that help?", [[Button("Yes", "vote:1:up"), Button("No", "vote:1:down")]])


async def card_in_group(fake, bot, card=CARD):
    fake.mention(ANN, "hello", topic=7)
    await bot.answers(card)
    return await fake.next_reply()


async def test_a_direct_message_gets_one_plain_message_back(fake, bot):
    fake.dm(ANN, "배송은 언제 와요? 🚚")
    event = await bot.answers("Tomorrow.")
    assert (event.platform, event.kind, event.text) == (fake.platform, "message", "배송은 언제 와요? 🚚")
    assert (event.sender.id, event.sender.name, event.chat.private, event.addressed) == ("21", "User21", True, True)
    sent = await fake.next_reply()
    assert (sent.text, sent.to, sent.quotes, len(fake.sent)) == ("Tomorrow.", ANN, None, 1)


async def test_a_mention_is_answered_in_its_topic_and_quotes_the_question(fake, bot):
    question = fake.mention(ANN, "when do you open?", topic=7)
    event = await bot.answers("At nine.")
    assert (event.text, event.addressed, event.chat.community) == ("when do you open?", True, str(fake.group))
    sent = await fake.next_reply()
    assert (sent.chat, sent.topic, sent.to, sent.quotes, sent.pings) == (fake.group, 7, None, question.id, [])


async def test_a_bare_mention_is_addressed_with_no_text(fake, bot):
    fake.mention(ANN, "")
    event = await bot.hears()
    assert (event.text, event.addressed) == ("", True)


async def test_in_private_a_mention_within_the_text_is_kept(fake, bot):
    name = {"telegram": "@myna_bot", "discord": "<@4242>"}[fake.platform]
    fake.dm(ADMIN, f"{name} In a group, write {name} first.")
    assert (await bot.hears()).text == f"In a group, write {name} first."


async def test_a_reply_to_the_bot_is_addressed_to_it(fake, bot):
    fake.reply_to(BOB, await card_in_group(fake, bot), "and on Sundays?")
    event = await bot.hears()
    assert (event.text, event.addressed, event.sender.id) == ("and on Sundays?", True, str(BOB))


@pytest.mark.parametrize("topic", [None, 7])
async def test_other_talk_is_only_overheard(fake, bot, topic):
    fake.overhear(ANN, "nice weather", topic=topic)
    event = await bot.hears()
    assert (event.text, event.addressed, bot.adapter.status.deaf) == ("nice weather", False, None)


async def test_a_bot_that_cannot_overhear_says_why_and_still_takes_commands(platform):
    async with FAKES[platform](hears=False) as fake, running(fake) as bot:
        fake.overhear(ANN, "nice weather")
        fake.command(ANN, "ask", "when?", chat=fake.group)
        assert (await bot.hears()).text == "when?"
        assert bot.adapter.status.deaf == {"telegram": "privacy_mode", "discord": "content_intent"}[platform]


async def test_bots_edits_and_other_bots_commands_are_ignored(fake, bot):
    fake.mention(BOB, "beep", bot=True)
    fake.overhear(BOB, "/ban someone")
    fake.edit(fake.dm(ADMIN, "hello"), "/retrain")
    fake.dm(ANN, "last")
    assert [(await bot.hears()).text for _ in range(2)] == ["hello", "last"]


async def test_a_command_is_answered_where_it_was_given(fake, bot):
    fake.command(ANN, "ask", "when do you open?", chat=fake.group, topic=7)
    event = await bot.answers("At nine.", "Until five.")
    assert (event.kind, event.name, event.text, event.quoted) == ("command", "ask", "when do you open?", None)
    assert [(sent.text, sent.topic, sent.to) for sent in fake.sent] == [("At nine.", 7, None), ("Until five.", 7, None)]


@pytest.mark.parametrize("way", ["dm", "mention"])
async def test_a_typed_command_works_too(fake, bot, way):
    getattr(fake, way)(ADMIN, "/Retrain force")
    event = await bot.hears()
    assert (event.kind, event.name, event.text) == ("command", "retrain", "force")


async def test_a_command_on_a_members_message_can_answer_that_member(fake, bot):
    question = fake.overhear(ANN, "where do I park?", topic=7)
    overheard = await bot.hears()
    fake.command(ADMIN, "label", on=question)
    event = await bot.hears()
    assert (event.name, event.sender.id) == ("label", str(ADMIN))
    assert (event.quoted.id, event.quoted.chat, event.quoted.text) == (overheard.id, overheard.chat, "where do I park?")
    assert event.quoted.sender.id == str(ANN)
    await bot.adapter.reply(event.quoted, [Reply("Behind the hall.")])
    sent = await fake.next_reply()
    assert (sent.quotes, sent.topic, sent.to) == (question.id, 7, None)


@pytest.mark.parametrize("name", ["review", "ask", None])
async def test_a_private_reply_is_seen_by_nobody_else(fake, bot, name):
    if name:
        fake.command(ADMIN, name, chat=fake.group)
    else:
        fake.mention(ADMIN, "/review")
    await bot.answers(Reply("secret " * 1000, mode="private"))
    assert {sent.to for sent in fake.sent} == {ADMIN}
    assert not fake.spinning


async def test_a_press_can_rewrite_its_message(fake, bot):
    card = await card_in_group(fake, bot)
    assert card.buttons == ["Yes", "No"]
    fake.press(BOB, card, "No")
    event = await bot.answers(Reply("Sorry.", mode="replace"))
    assert (event.kind, event.name, event.sender.id) == ("press", "vote:1:down", str(BOB))
    sent = await fake.next_reply()
    assert (sent.kind, sent.id, sent.text, sent.buttons) == ("replace", card.id, "Sorry.", [])


async def test_a_press_can_take_the_buttons_away_and_thank_the_presser(fake, bot):
    fake.press(BOB, await card_in_group(fake, bot), 0)
    await bot.answers(Reply("**Thanks**", mode="toast"), Reply("", mode="replace"))
    toast, rewritten = fake.sent[1:]
    assert (toast.kind, toast.text, toast.to) == ("toast", "Thanks", BOB)
    assert (rewritten.text, rewritten.buttons) == (CARD.text, [])


async def test_a_press_can_post_in_its_topic(fake, bot):
    fake.press(BOB, await card_in_group(fake, bot), 0)
    await bot.answers("Here it is.")
    sent = await fake.next_reply()
    assert (sent.kind, sent.chat, sent.topic, sent.to) == ("post", fake.group, 7, None)


async def test_a_double_tap_makes_two_events_and_no_second_message(fake, bot):
    card = await card_in_group(fake, bot)
    fake.press(ANN, card, 0)
    fake.press(ANN, card, 0)
    first, second = [await bot.answers(Reply("Done.", mode="replace")) for _ in range(2)]
    assert first.id != second.id
    assert {sent.id for sent in fake.sent} == {card.id}


async def test_nothing_keeps_spinning_when_there_is_nothing_to_say(fake, bot):
    fake.forge(BOB, await card_in_group(fake, bot), "made:up")
    assert (await bot.answers()).name == "made:up"
    fake.command(ANN, "ask", "hm")
    await bot.answers(" ")
    assert (len(fake.sent), len(fake.spinning)) == (1, 0)


async def test_buttons_and_stored_events_outlive_the_process(fake):
    async with running(fake) as bot:
        card = await card_in_group(fake, bot)
        fake.command(ANN, "ask", "still there?")
        stored = TypeAdapter(Event).dump_json(await bot.hears())
        await until(lambda: not getattr(fake, "pending", ()))
    async with running(fake) as bot:
        await bot.adapter.reply(TypeAdapter(Event).validate_json(stored), [Reply("Yes.")])
        assert (await fake.next_reply()).text == "Yes."
        fake.press(ANN, card, "Yes")
        assert (await bot.hears()).name == "vote:1:up"


async def test_the_most_buttons_with_the_longest_labels_and_equal_payloads_fit(fake, bot):
    card = await card_in_group(fake, bot, Reply("Pick", [[Button("긴 " * 100, "x" * 64)] * 5] * 5))
    fake.press(ANN, card, 24)
    assert (await bot.hears()).name == "x" * 64


async def test_a_long_reply_is_split_with_its_buttons_last(fake, bot):
    lines = [f"Rule {number} is **important** 🙂." for number in range(500)]
    fake.dm(ANN, "rules?")
    await bot.answers(Reply("\n".join(lines), CARD.buttons))
    assert [line for sent in fake.sent for line in sent.text.splitlines()] == [line.replace("*", "") for line in lines]
    assert [bool(sent.buttons) for sent in fake.sent] == [False] * (len(fake.sent) - 1) + [True]


@pytest.mark.parametrize("times", [1, 150])
async def test_no_text_pings_anyone(fake, bot, times):
    fake.mention(ANN, "hello")
    await bot.answers("@everyone @here <@21> <@&5> **@someone** 안녕@alice a/@bob x.zz/@carol " * times)
    assert fake.sent
    assert not [ping for sent in fake.sent for ping in sent.pings]


async def test_a_members_words_stay_as_written(fake, bot):
    words = "<b>**not bold**</b> [x](https://example.org) `a` _b_ 2*3*4 \\ & ~~c~~"
    words += " a+b=c; 100%25\n1. no list\n# |a|\n\n    *x*"
    fake.dm(ANN, words)
    await bot.answers(escape(words))
    assert (await fake.next_reply()).text == words


async def test_half_an_emoji_does_no_harm(fake, bot):
    fake.dm(ANN, "hello \ud83d")
    assert (await bot.answers("hello \ud83d")).text == (await fake.next_reply()).text == "hello ?"


async def test_events_keep_their_order_and_a_repeat_has_the_same_id(fake, bot):
    said = [fake.dm(ANN, str(number)) for number in range(250)]
    fake.repeat(said[0])
    *events, again = [await bot.hears() for _ in range(251)]
    assert [event.text for event in events] == [str(number) for number in range(250)]
    assert again == events[0]


async def test_it_writes_to_a_chat_or_a_person_unasked(fake, bot):
    await bot.adapter.send(Chat(str(fake.group), str(fake.group)), Reply("Digest"))
    await bot.adapter.send(Person(str(ADMIN)), Reply("Trained"))
    assert [(sent.chat, sent.to) for sent in fake.sent] == [(fake.group, None), (ADMIN, ADMIN)]


async def test_someone_who_blocked_the_bot_is_not_tried_again(fake, bot):
    fake.block(ANN)
    with pytest.raises(Undeliverable):
        await bot.adapter.send(Person(str(ANN)), Reply("Hello"))
    assert fake.calls.count("sendMessage") + fake.calls.count("create_message") == 1


async def test_it_looks_up_members(fake, bot):
    fake.overhear(ANN, "hello")
    assert (await bot.adapter.member(str(fake.group), str(ANN))).id == str(ANN)
    assert await bot.adapter.member(str(fake.group), str(BOB)) is None


async def test_it_tells_of_a_new_group_and_can_greet_it(fake, bot):
    group = fake.add_to_group(ANN)
    event = await bot.answers("Hello all")
    assert (event.kind, event.chat.community, event.chat.title) == ("joined", str(group), "Garden")
    assert (await fake.next_reply()).chat == group
