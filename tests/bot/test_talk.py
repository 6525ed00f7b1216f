"""Questions as people really put them: in parts, with a log, as a follow-up, or as an objection."""

import asyncio
import time
from dataclasses import replace

import pytest

from adapters.base import Attachment, BotMessage, Person
from bot.conversation.reading import LARGEST_LOG
from bot.serving.queues import MemoryQueue
from bot.teaching.stats import stats
from tests.bot.community import FAQ, GROUP, Community, Seen, StrictDispatcher

SYSTEMS = {"Mac": "맥", "Windows": "윈도우"}
VERBS = {"install": ("설치", "安装"), "uninstall": ("삭제", "卸载")}
SOFTWARE = {
    "entities": {"city": {"values": ["Seoul", "Busan"]}},
    "intents": [
        *FAQ["intents"],
        *(
            {
                "tag": f"{verb} {system}",
                "patterns": [f"how do I {verb} it on {system}", f"{hangul}에서 {ko}하는 방법", f"怎么在{system}上{zh}"],
                "responses": [f"To {verb} on {system}."],
            }
            for verb, (ko, zh) in VERBS.items()
            for system, hangul in SYSTEMS.items()
        ),
        {"tag": "disk", "patterns": ["ERROR no space left on device", "disk is full"], "responses": ["Free space."]},
        {"tag": "환불", "patterns": ["환불은 어떻게 받아요", "怎么申请退款"], "responses": ["3일/三天"]},
        {
            "tag": "weather",
            "patterns": ["weather in {city}", "will it rain in {city}"],
            "responses": ["Sunny in {city}."],
            "slots": {"city": {"required": True}},
        },
    ],
}
PICTURE = Attachment("photo.jpg", "image/jpeg", 10, "picture")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    community = Community(tmp_path_factory.mktemp("talk"), SOFTWARE, conversation={"typing_seconds": 0.4})
    yield community
    community.close()


@pytest.fixture
def ann(shared, request):
    return shared.person(request.node.name)


def types(someone, *parts, apart=0.05):
    """The replies to messages that come one after another. A part is a text, or an event."""
    community = someone.community

    async def typing():
        dispatcher = StrictDispatcher(community.app, MemoryQueue())
        for part in parts:
            await dispatcher.receive([someone.event("message", part) if isinstance(part, str) else part])
            await asyncio.sleep(apart)
        await dispatcher.drain()
        assert not dispatcher.failures

    community.outbox.replies.clear()
    asyncio.run(typing())
    return [Seen.of(reply) for reply in community.outbox.replies]


def logged(someone):
    return [message for message in someone.community.log() if message.person.endswith(someone.person.id)]


def with_log(someone, text, log):
    someone.community.outbox.files["log"] = log
    return someone.event("message", text, attachments=(Attachment("latest.log", "", len(log), "log"),))


@pytest.mark.parametrize(
    ("parts", "answer"),
    [
        (["so um", "how do I", "get a", "refund"], "Refunds take three days."),
        (["can someone help me?", "where is my parcel"], "See the tracking page."),
        (["저기요", "환불은", "어떻게 받아요"], "3일/三天"),
        (["我想问一下", "怎么", "申请退款"], "3일/三天"),
    ],
)
def test_a_question_in_parts_gets_one_answer_and_is_logged_once(ann, parts, answer):
    assert [reply.text for reply in types(ann, *parts)] == [answer]
    assert [message.text for message in logged(ann)] == ["\n".join(parts)]


def test_parts_that_lead_nowhere_get_one_reply(ann):
    [reply] = types(ann, "zzz", "qqq vvv", "xxx")
    assert "don't know" in reply


def test_whole_questions_are_each_answered_without_waiting(shared, ann, monkeypatch):
    monkeypatch.delattr(shared.app.answerer._reader.__class__, "read")
    replies = types(ann, "when are you open", "Zebra vs quagga, quick?", "I want my money back", apart=0)
    assert [reply.text[:7] for reply in replies] == ["From 9 ", "Sorry, ", "Refunds"]


def test_in_a_group_only_the_first_part_needs_the_mention(ann):
    ann = ann.at(GROUP)
    [reply] = types(ann, "how do I", ann.event("message", "get a refund", addressed=False))
    assert "Refunds" in reply


def test_talk_after_a_clear_question_in_a_group_is_neither_answered_nor_logged(ann):
    ann = ann.at(GROUP)
    assert len(types(ann, "opening hours", ann.event("message", "track my parcel", addressed=False), apart=0)) == 1
    assert len(logged(ann)) == 1


def test_two_members_parts_are_not_mixed(shared, ann):
    ann, bob = ann.at(GROUP), shared.person("bob").at(GROUP)
    replies = types(
        ann, "how do I", bob.event("message", "where is my"), "get a refund", bob.event("message", "parcel")
    )
    assert sorted(reply.text[:7] for reply in replies) == ["Refunds", "See the"]


def test_an_admin_may_type_in_parts_too(shared):
    assert len(types(shared.admin, "how do I", "get a refund")) == 1


def test_a_command_ends_the_wait_and_keeps_its_turn(ann):
    replies = types(ann, "zzz", ann.event("command", name="id"))
    assert "don't know" in replies[0] and "id" in replies[1]


def test_messages_written_far_apart_are_not_joined_after_an_outage(ann):
    parts = [ann.event("message", text, written=time.time() - ago) for text, ago in (("zzz", 300), ("qqq", 0))]
    assert len(types(ann, *parts)) == 2


def test_a_slow_typist_is_read_with_what_they_wrote_before(shared, ann):
    shared.guesses("money back", "refund", decision="unknown")
    shared.guesses("I want my", "refund", decision="unknown")
    assert "don't know" in ann.says("I want my")
    assert "Refunds" in ann.says("money back")


@pytest.mark.parametrize(("rest", "replies"), [("please", 1), ("what do I do?", 1), ("zzz qqq", 2)])
def test_only_the_tail_of_an_answered_question_gets_no_second_reply(ann, rest, replies):
    assert len(types(ann, "my parcel is late", rest)) == replies


def test_a_clear_message_is_answered_even_if_it_repeats_the_last(ann):
    replies = types(ann, "refund my order", "please refund my order", "refund my order", "for a refund my order")
    assert [reply.text for reply in replies] == ["Refunds take three days."] * 4


def test_two_unknown_questions_do_not_add_up_to_an_answer(shared, ann):
    shared.guesses("Zebra vs quagga, now? okapi too", "refund")
    assert all("don't know" in ann.says(text) for text in ("Zebra vs quagga, now?", "okapi too"))


def test_a_forwarded_question_is_read_and_stays_someone_elses(ann):
    forwarded = ann.event("message", "where is my parcel", forwarded=True)
    forwarded = replace(forwarded, sender=Person(ann.person.id, anonymous=True))
    [reply] = types(ann, "she asks:", forwarded)
    assert "tracking" in reply


@pytest.mark.parametrize(
    ("question", "follow_up", "answer"),
    [
        ("how do I install it on Mac", "and on Windows?", "To install on Windows."),
        ("how do I uninstall it on Mac", "what about windows", "To uninstall on Windows."),
        ("윈도우에서 삭제하는 방법", "그럼 맥은요?", "To uninstall on Mac."),
        ("怎么在Mac上卸载", "那Windows呢？", "To uninstall on Windows."),
        ("weather in Seoul", "and Busan?", "Sunny in Busan."),
    ],
)
def test_a_follow_up_is_read_with_the_question_before(ann, question, follow_up, answer):
    ann.says(question)
    assert ann.says(follow_up).text == answer


def test_follow_ups_can_follow_each_other(ann):
    ann.says("how do I uninstall it on Mac")
    ann.says("and on Windows?")
    assert ann.says("and Mac?").text == "To uninstall on Mac."


def test_a_follow_up_about_what_the_faq_lacks_gets_no_other_systems_answer(ann):
    ann.says("how do I install it on Mac")
    assert not ann.says("and on Linux?").text.startswith("To ")


@pytest.mark.parametrize(("text", "sorry"), [("That didn't work", "Sorry"), ("안 돼요", "죄송"), ("还是不行", "抱歉")])
def test_an_objection_counts_as_feedback_once_and_offers_a_person(shared, ann, text, sorry):
    before = stats(shared.app.kb, days=1).wrong
    ann.says("can I get a refund")
    for _ in range(2):
        reply = ann.says(text)
        assert sorry in reply and "/human" in reply and any(key.startswith("human") for key in reply.buttons.values())
    assert logged(ann)[0].helped is False and stats(shared.app.kb, days=1).wrong == before + 1


def test_an_objection_is_about_the_answer_that_it_replies_to(shared, ann):
    ann, bob = ann.at(GROUP), shared.person("bystander").at(GROUP)
    refund = BotMessage(GROUP, "1", ann.says("can I get a refund").text)
    ann.says("when are you open")
    assert "didn't help" in bob.says("this is wrong", bot_message=refund)
    assert [message.helped for message in logged(ann)] == [None, None]
    ann.says("didn't help", bot_message=refund)
    assert [message.helped for message in logged(ann)][:2] == [False, None]


def test_a_question_after_an_objection_is_answered(ann):
    ann.says("track my parcel")
    assert "Refunds" in ann.says("That didn't work. Can I get a refund?")
    assert logged(ann)[0].helped is False


def test_with_no_answer_before_it_an_objection_is_a_question(ann):
    assert "didn't help" not in ann.says("it doesn't work")


@pytest.mark.parametrize(("words", "encoding"), [("it crashes, see this", "utf-8"), ("", "utf-16")])
def test_the_error_in_an_attached_log_is_read(ann, words, encoding):
    noise = "".join(f"12:00:{second} INFO saved chunk {second}\n" for second in range(3000))
    log = f"{noise}ERROR no space left on device\n{noise}".encode(encoding)
    assert ann.does(with_log(ann, words, log)).text == "Free space."
    assert logged(ann)[0].text == f"{words}\nERROR no space left on device".strip()


@pytest.mark.parametrize("log", [b"x" * (LARGEST_LOG + 1), bytes(range(256)) * 9], ids=["too large", "binary"])
def test_a_log_that_cannot_be_read_leaves_the_words(ann, log):
    assert "Refunds" in ann.does(with_log(ann, "how can I get a refund", log))


def test_a_log_does_not_push_aside_what_the_words_ask(ann):
    assert "Refunds" in ann.does(with_log(ann, "how can I get a refund", b"ERROR no space left on device"))


def test_screenshots_alone_get_one_request_for_words(ann):
    [reply] = types(ann, *(ann.event("message", attachments=(PICTURE,)) for _ in range(3)))
    assert "in words" in reply and not logged(ann)


def test_words_that_follow_a_screenshot_are_answered_instead(ann):
    [reply] = types(ann, ann.event("message", attachments=(PICTURE,)), "disk is full")
    assert reply.text == "Free space."


def test_an_overheard_screenshot_gets_nothing(ann):
    assert not ann.at(GROUP).says("", attachments=(PICTURE,), addressed=False)
