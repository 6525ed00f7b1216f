import time

import pytest

from tests.bot.community import FAQ, GROUP

SHOP = {
    "entities": {"size": {"values": {"small": ["little"], "large": ["big"]}}},
    "intents": [
        *FAQ["intents"],
        {"tag": "news", "patterns": ["newsletter"], "responses": ["Sign up?"], "context_set": "news"},
        {
            "tag": "news_yes",
            "patterns": ["yes"],
            "responses": ["Signed up."],
            "context_filter": "news",
            "context_set": "",
        },
        {
            "tag": "pizza",
            "patterns": ["order a {size} pizza", "order a pizza"],
            "slots": {"size": {"entity": "size", "required": True, "prompt": "Which size?"}},
            "responses": ["One {size} pizza for {name}, {unknown}."],
        },
        *(
            {"tag": name, "patterns": [f"run {name}"], "responses": ["Status: {status}."], "action": name}
            for name in ("status", "later", "crash", "hang", "sleep")
        ),
    ],
}
ACTIONS = """
from time import sleep

def status(request):
    return {"status": f"*up* on {request.platform}"}

async def later(request):
    return f"Later, {request.name}."

def crash(request):
    raise ValueError(request.text)

def hang(request):
    sleep(2)
"""


@pytest.fixture
def shop(community, tmp_path):
    (tmp_path / "actions.py").write_text(ACTIONS)
    return community(SHOP, actions=tmp_path / "actions.py", conversation={"action_seconds": 0.5})


def test_a_follow_up_belongs_to_one_person_in_one_chat_and_survives_a_restart(shop):
    ann = shop.member.at(GROUP)
    assert "Signed up" not in ann.says("yes")
    assert ann.says("newsletter").text == "Sign up?"
    assert "Signed up" not in shop.person("4").at(GROUP).says("yes")
    assert "Signed up" not in shop.member.says("yes")
    shop.restart()
    assert ann.says("yes").text == "Signed up."
    assert "Signed up" not in ann.says("yes")


def test_a_context_expires(shop, monkeypatch):
    shop.member.says("newsletter")
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    assert "Signed up" not in shop.member.says("yes")


def test_a_slot_is_taken_from_the_message_or_asked_for(shop):
    assert shop.member.says("order a big pizza").text == "One large pizza for Ann, {unknown}."
    assert shop.member.says("order a pizza").text == "Which size?"
    assert shop.member.says("qwzx").text == "Which size?"
    assert shop.member.says("a little one").text == "One small pizza for Ann, {unknown}."


def test_a_member_can_cancel_or_change_the_subject(shop):
    shop.member.says("order a pizza")
    assert "cancelled" in shop.member.says("Never mind!")
    assert "cancelled" in shop.member.presses(shop.member.says("order a pizza"), "Cancel")
    shop.member.says("order a pizza")
    assert shop.member.says("opening hours").text == "From 9 to 5."
    assert "don't know" in shop.member.says("qwzx")


def test_actions_fill_a_response_or_give_their_own(shop):
    assert shop.member.says("run status").text == "Status: *up* on telegram."
    assert shop.member.says("run later").text == "Later, Ann."
    assert shop.log()[-1].reply == "Later, Ann."


@pytest.mark.parametrize(
    ("name", "logged"), [("crash", "raised ValueError"), ("hang", "longer"), ("sleep", "no function")]
)
def test_a_failed_action_gives_a_polite_reply_and_a_log_entry_without_the_members_text(shop, caplog, name, logged):
    assert "couldn't do that" in shop.member.says(f"run {name}")
    assert logged in caplog.text and f"run {name}" not in caplog.text
