"""Messages that are answered after an outage, or again after a crash."""

import time

from bot.serving import flood
from bot.serving.flood import BURST, FloodGuard
from bot.settings import Settings
from tests.bot.community import GROUP
from tests.bot.test_dialogs import SHOP
from tests.bot.test_dispatcher import Platform, dispatching


def yesterday():
    return time.time() - 23 * 3600


async def test_fresh_questions_come_before_a_backlog_which_is_answered_too(community, monkeypatch):
    monkeypatch.setattr(flood, "LATE_SECONDS_APART", 0.05)
    bot, telegram = community(telegram={"max_messages_per_second": 30}), Platform("telegram")
    people = [bot.person(str(user)).at(GROUP) for user in range(100, 145)]
    async with dispatching(bot.app, telegram) as queue:
        await queue.receive([person.event("message", "hello", written=yesterday()) for person in people])
        await telegram.answered.get()
        await queue.receive([fresh := people[-1].event("message", "hello", written=time.time())])
        answered = [await telegram.answered.get() for _ in people]
    assert answered.index(fresh) < 25


def test_late_talk_gets_no_reply_and_starts_no_cooldown_but_a_late_post_is_answered(bot):
    bot.admin.at(GROUP).says("/listen on")
    member = bot.member.at(GROUP)
    assert member.says("when are you open", addressed=False, written=yesterday()) is None
    assert "9 to 5" in member.says("when are you open", addressed=False, written=time.time() - 30)
    assert "three days" in member.says("refund my order", addressed=False, opens=True, written=yesterday())


def test_presses_count_toward_a_members_share(bot):
    guard, member = FloodGuard(Settings()), bot.member.at(GROUP)
    assert not any(guard.delay(member.event("press", name="faq:1"), now=0) for _ in range(BURST))
    assert guard.delay(member.event("message"), now=0) > 0


def test_a_replay_gives_each_logged_reply_and_leaves_the_dialog_where_it_was(community):
    bot = community(SHOP)
    texts = "order a pizza", "big", "newsletter", "yes", "order a pizza"
    events = [bot.member.event("message", text) for text in texts]
    first = [bot.member.does(event) for event in events]
    bot.restart()
    assert "One large pizza" in first[1] and [bot.member.does(event) for event in events] == first
    assert "One small pizza" in bot.member.says("little") and len(bot.log()) == 6


def test_a_replay_of_overheard_talk_is_not_stopped_by_its_own_cooldown(bot):
    bot.admin.at(GROUP).says("/listen on")
    event = bot.member.at(GROUP).event("message", "when are you open", addressed=False)
    assert "9 to 5" in bot.member.does(event) and "9 to 5" in bot.member.does(event)
