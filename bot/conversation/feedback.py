"""What askers say about their answers. It orders the review queue, and never trains the model."""

from bot.app import Myna
from bot.store import messages, questions, tallies
from bot.store.messages import Message

_WRONG_PRIORITY = 2.0
_PICKED_PRIORITY = 1.0


def rate(app: Myna, message: Message, *, helped: bool) -> None:
    """Only the first verdict on a message counts."""
    with app.db.write() as connection:
        if not messages.set_once(connection, message.id, "helped", helped):
            return
        mark = tallies.Mark(
            message.time, message.platform, message.picked or message.intent, ["helped" if helped else "wrong"]
        )
        tallies.add(connection, [mark])
        if not helped and (rated := messages.get(connection, message.id)):
            questions.reopen(connection, rated, _WRONG_PRIORITY)


def pick(app: Myna, message: Message, tag: str) -> bool:
    """Records the suggestion that the asker chose. False if they have chosen before."""
    with app.db.write() as connection:
        if not messages.set_once(connection, message.id, "picked", tag):
            return False
        tallies.add(connection, [tallies.Mark(message.time, message.platform, tag, ["answered"])])
        questions.reopen(connection, message, _PICKED_PRIORITY)
        return True
