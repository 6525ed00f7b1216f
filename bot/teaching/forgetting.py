"""Erasing a person, withdrawing their consent, and letting old messages expire."""

import threading
import time
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Row

from bot.app import Myna
from bot.store import consents, event_queue, labels, messages, models, questions, records, state
from bot.training.examples import may_train

_EXPIRED_AT_ONCE = 2000
"""Few enough that replies do not wait for the transaction."""

_scrubbing = threading.Lock()


class Erasure(NamedTuple):
    messages: int
    retrain: bool
    """A model learned from them, so a retrain is due."""


def forget(app: Myna, person: str) -> Erasure:
    with app.changing() as connection:
        questions.hand_on(connection, person)
        erased = messages.erase(connection, person)
        consents.withdraw(connection, person)
        records.erase(connection, person)
        retrain = unlearn(app, connection)
        state.put(connection, "unscrubbed", uuid4().hex)
    scrub(app)
    return Erasure(erased, retrain)


def scrub(app: Myna) -> None:
    """Clears what was erased out of the files. If a backup or a crash gets in the way, a later call does it."""
    with _scrubbing:
        with app.db.read() as connection:
            erasure = state.get(connection, "unscrubbed")
        if erasure and app.db.scrub(thoroughly=True):
            with app.db.write() as connection:
                if state.get(connection, "unscrubbed") == erasure:
                    state.put(connection, "unscrubbed", "")


def withdraw_consent(app: Myna, person: str, chat: str) -> bool:
    """Returns whether a retrain is due."""
    with app.changing() as connection:
        consents.withdraw(connection, person, chat)
        return unlearn(app, connection)


def unlearn(app: Myna, connection: Connection) -> bool:
    """Removes every trace of examples that may no longer train, but for the live model, which it marks."""
    labelled = {message.id: message for message in labels.every(connection)}

    def allowed(example: Row[Any]) -> bool:
        message = labelled.get(example.message_id) or messages.get(connection, example.message_id)
        return message is not None and (example.reworded or may_train(app.settings, message))

    if forbidden := [example for example in models.labelled_examples(connection) if not allowed(example)]:
        models.unlearn(connection, forbidden)
        models.cache_embeddings(connection, {})
    return bool(forbidden)


def expire(app: Myna) -> None:
    before = time.time() - app.settings.keep_days * 24 * 3600
    deleted = _EXPIRED_AT_ONCE
    while deleted == _EXPIRED_AT_ONCE:
        with app.db.write() as connection:
            deleted = messages.expire(connection, before, _EXPIRED_AT_ONCE)
        time.sleep(0.01)  # Lets a waiting writer in.
    with app.db.write() as connection:
        records.expire(connection)
        event_queue.expire(connection)
        unlearn(app, connection)  # Also catches `train_on_messages` being turned off.
