"""Places and last days as moderators type and read them, in chat and in the dashboard."""

from datetime import date

from bot.errors import Refusal
from bot.i18n import Markdown, Words, lines, shorten
from nlp.faq.intents import Intent
from nlp.faq.limits import last_day, read_last_day, read_places, unreadable_places


def places_in(typed: str) -> tuple[str, ...]:
    if unreadable := unreadable_places(places := read_places(typed)):
        raise Refusal("limits.no_place", name=shorten(unreadable[0], 60))
    return places


def day_in(typed: str) -> str:
    if typed and not last_day(typed):
        raise Refusal("limits.no_date", name=shorten(typed, 60))
    return read_last_day(typed)


def described(words: Words, intent: Intent) -> Markdown:
    """Empty for an intent that answers everywhere and always."""
    day = last_day(intent.until)
    unreadable = unreadable_places(intent.only_in) or (intent.until and not day)
    ending = "limits.ended" if day and day < date.today() else "limits.until"
    return lines(
        [
            words("limits.only_in", places=shorten(", ".join(intent.only_in), 300)) if intent.only_in else "",
            words(ending, day=shorten(intent.until, 60)) if intent.until else "",
            words("limits.off") if unreadable else "",
        ]
    )
