"""/stats."""

from adapters.base import Reply
from bot.buttons import button
from bot.commands.call import Call
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.people import Role
from bot.teaching.stats import stats, summary
from bot.words import lines

_PERIODS = {"day": 1, "week": 7}


@command("stats", Role.MODERATOR, argument="period", private=True)
def stats_command(call: Call) -> Reply:
    return period_stats(call, {"": "week", "today": "day"}.get(call.text.lower(), call.text.lower()))


@press("stats", Role.MODERATOR)
def period_stats(call: Call, period: str) -> Reply:
    if period not in _PERIODS:
        raise Refusal("stats.usage")
    text = lines([call.words(f"stats.{period}"), summary(stats(call.app, _PERIODS[period]), call.words)])
    others = [button(call.words(f"stats.{other}"), "stats", other) for other in _PERIODS if other != period]
    return call.screen(text, [others])
