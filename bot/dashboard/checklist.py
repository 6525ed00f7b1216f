"""What an owner has left to do before the bot is at work."""

from datetime import date

from bot.app import Myna
from bot.store import tallies
from nlp.faq.starter import is_starter


def checklist(app: Myna) -> dict[str, bool]:
    """Whether each step is done, in the order to take them."""
    tables = app.settings.platforms
    with app.db.read() as connection:
        heard = {row.platform for row in tallies.totals(connection, date.min, "platform") if row.asked}
    # A dashboard that runs apart may lack a token that the bot has from its environment.
    served = [name for name, table in tables.items() if table.token] or list(heard & tables.keys())
    return {
        "token": bool(served),
        "admin": any(tables[name].admins for name in served),
        "faq": not is_starter(app.kb.current.faq),
        "question": not heard.isdisjoint(served),
    }
