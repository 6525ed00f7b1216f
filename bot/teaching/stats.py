"""Whether the bot is helping."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from bot.i18n import Markdown, Words, lines, shorten
from bot.store import questions, tallies
from bot.store.database import Database
from bot.store.questions import Question


@dataclass(frozen=True)
class Stats:
    asked: int
    answered: int
    helped: int
    wrong: int
    shadowed: int
    """Overheard questions that the bot would have answered, had it not been shadowing."""
    quoted: int
    quote_helped: int
    quote_wrong: int
    top_intents: Sequence[tuple[str, int]]
    top_misses: Sequence[Question]
    waiting: int


def stats(db: Database, days: int, top: int = 5) -> Stats:
    """For today and the days before it."""
    since = date.today() - timedelta(days=days - 1)
    with db.read() as connection:
        [totals] = tallies.totals(connection, since)
        misses = questions.misses(connection, top, datetime.combine(since, time()).timestamp())
        busiest = tallies.busiest_intents(connection, since, top)
        return Stats(**totals._asdict(), top_intents=busiest, top_misses=misses, waiting=questions.count(connection))


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "–"


def summary(figures: Stats, words: Words) -> Markdown:
    rated = figures.helped + figures.wrong
    told = [
        words("stats.asked", count=figures.asked, share=share(figures.answered, figures.asked)),
        words("stats.helped", count=rated, share=share(figures.helped, rated)) if rated else "",
        words("documents.stats", count=figures.quoted, helped=figures.quote_helped, wrong=figures.quote_wrong)
        if figures.quoted
        else "",
        words("stats.shadowed", count=figures.shadowed) if figures.shadowed else "",
        words("stats.waiting", count=figures.waiting) if figures.waiting else "",
    ]
    misses = [(shorten(question.text, 80), question.asked) for question in figures.top_misses]
    for heading, rows in (("stats.top_intents", figures.top_intents), ("stats.top_misses", misses)):
        if rows:
            told += ["\n" + words(heading), *(words("stats.row", name=name, count=count) for name, count in rows)]
    return lines(told)
