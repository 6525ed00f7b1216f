"""Whether the bot is helping."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import filterfalse, islice

from bot.i18n import Markdown, Words, lines, shorten
from bot.knowledge.base import KnowledgeBase
from bot.store import outcomes, questions, tallies
from bot.store.outcomes import Miss

_MISSES_CHECKED = 40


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
    top_misses: Sequence[Miss]
    waiting: int


def stats(kb: KnowledgeBase, days: int, top: int = 5) -> Stats:
    """For today and the days before it."""
    since = date.today() - timedelta(days=days - 1)
    misses = top_misses(kb, since, top)
    with kb.db.read() as connection:
        [totals] = tallies.totals(connection, since)
        busiest = tallies.busiest_intents(connection, since, top)
        return Stats(**totals._asdict(), top_intents=busiest, top_misses=misses, waiting=questions.count(connection))


def top_misses(kb: KnowledgeBase, since: date, top: int) -> list[Miss]:
    """The questions that most often went unanswered since a day, without those that have been taught since."""
    with kb.db.read() as connection:
        misses = outcomes.misses(connection, _MISSES_CHECKED, datetime.combine(since, time()).timestamp())
    knowledge = kb.current

    def is_taught(miss: Miss) -> bool:
        if knowledge.known(miss.text):
            return True
        understood = miss.decision == "answer"  # And yet unanswered, as when an action failed.
        return not understood and bool(knowledge.model) and knowledge.understand([miss.text])[0].decision == "answer"

    return list(islice(filterfalse(is_taught, misses), top))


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
