"""Whether the bot is helping: questions over time, the shares answered and helped, and what waits."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.dashboard import charts
from bot.dashboard.checklist import checklist
from bot.dashboard.context import SignedIn
from bot.store import tallies
from bot.teaching.stats import top_misses

PERIODS = 7, 30, 90
TOP = 6

router = APIRouter()


@router.get("/")
def overview(ctx: SignedIn, days: Annotated[int, Query(ge=1, le=366)] = 30) -> Response:
    dates = [date.today() - timedelta(days=ago) for ago in reversed(range(days))]
    with ctx.app.db.read() as connection:
        rows = tallies.totals(connection, dates[0], "day", "platform")
        intents = tallies.busiest_intents(connection, dates[0], TOP)
    cells: defaultdict[str, defaultdict[date, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows:
        cells[row.platform][row.day].update({name: getattr(row, name) for name in tallies.COUNTS})
    daily = {platform: [cells[platform][day] for day in dates] for platform in sorted(cells, reverse=True)}
    platforms = {platform: sum(counts, Counter[str]()) for platform, counts in daily.items()}
    bars, top = charts.stacked({platform: [day["asked"] for day in counts] for platform, counts in daily.items()})
    return ctx.page(
        "overview",
        done=checklist(ctx.app),
        periods=PERIODS,
        dates=dates,
        daily=daily,
        platforms=platforms,
        total=sum(platforms.values(), Counter[str]()),
        bars=bars,
        top=top,
        answered={name: charts.shares([(day["answered"], day["asked"]) for day in daily[name]]) for name in daily},
        helped={
            name: charts.shares([(day["helped"], day["helped"] + day["wrong"]) for day in daily[name]])
            for name in daily
        },
        intents=intents,
        misses=top_misses(ctx.app.kb, dates[0], TOP),
        waiting=ctx.app.review.waiting(),
    )
