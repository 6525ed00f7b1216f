"""/stats."""

from adapters.base import Reply
from bot.buttons import button
from bot.commands.context import CommandContext
from bot.commands.registry import command, press
from bot.errors import Refusal
from bot.i18n import lines
from bot.people import Role
from bot.teaching.stats import stats, summary

_PERIODS = {"day": 1, "week": 7}


@command("stats", Role.MODERATOR, argument="period", private=True)
def stats_command(ctx: CommandContext) -> Reply:
    return period_stats(ctx, {"": "week", "today": "day"}.get(ctx.text.lower(), ctx.text.lower()))


@press("stats", Role.MODERATOR)
def period_stats(ctx: CommandContext, period: str) -> Reply:
    if period not in _PERIODS:
        raise Refusal("stats.usage")
    text = lines([ctx.words(f"stats.{period}"), summary(stats(ctx.app.kb, _PERIODS[period]), ctx.words)])
    others = [button(ctx.words(f"stats.{other}"), "stats", other) for other in _PERIODS if other != period]
    return ctx.screen(text, [others])
