"""When a new model version is due, and the way back to the one before."""

import json
from functools import lru_cache
from hashlib import sha256
from typing import Literal, NamedTuple

from bot.errors import Refusal
from bot.knowledge.base import KnowledgeBase, open_model
from bot.knowledge.index import Index
from bot.settings import Settings
from bot.store import labels, models, state
from bot.store.database import Database
from nlp import InputError
from nlp.features.posts import passages

Mode = Literal["asked", "force", "automatic"]


class Rollback(NamedTuple):
    undone: int
    live: int
    set_aside: int


def fingerprint(settings: Settings, index: Index) -> str:
    """Changes with the FAQ's tags, patterns, drafts and answers and with the kind of model, not with labels."""
    return _digest(index) + _recipe(settings)


def due(kb: KnowledgeBase, settings: Settings) -> Literal["no_model", "tainted", "changed"] | None:
    """Why the bot should train without being asked."""
    knowledge = kb.refresh()
    if not knowledge.model:
        return "no_model"
    with kb.db.read() as connection:
        if any(version.tainted for version in models.servable(connection)):
            return "tainted"
        return None if state.get(connection, "trained_on") == fingerprint(settings, knowledge.index) else "changed"


def can_serve_meanwhile(kb: KnowledgeBase, settings: Settings) -> bool:
    """Whether a model that is due would differ too little to wait for, as after an upgrade or an edited answer."""
    if due(kb, settings) != "changed" or not (model := kb.current.model):
        return False
    with kb.db.read() as connection:
        same_kind = (state.get(connection, "trained_on") or "").endswith(_recipe(settings))
        learned = {example.pair for example in models.examples_of(connection, model.version) if not example.message_id}
    return same_kind and learned == {*kb.current.index.examples, *kb.current.index.drafts}


def roll_back(kb: KnowledgeBase, settings: Settings, expected: int | None = None) -> Rollback:
    """Restores the last version that is not damaged, and sets aside the labels that only the undone one had learned.

    `expected` is the version that the caller saw as live, so that a double tap goes back only once.
    """
    with kb.db.read() as connection:
        versions = [version.id for version in models.servable(connection)]
    previous = next((version for version in versions[1:] if _opens(kb.db, settings, version)), None)
    if not previous:
        raise Refusal("rollback.none")
    undone = versions[0]
    with kb.changing() as connection:
        if expected not in (None, undone) or [version.id for version in models.servable(connection)] != versions:
            raise Refusal("button.stale")
        only_there = set(models.examples_of(connection, undone)).difference(models.examples_of(connection, previous))
        doubted = labels.still_labelled(connection, only_there)
        models.step_back(connection, previous)
        labels.set_aside(connection, doubted, rolled_back=True)
    return Rollback(undone, previous, len(doubted))


def _opens(db: Database, settings: Settings, version: int) -> bool:
    try:
        open_model(db.engine, settings.model, version)
    except InputError:
        return False
    return True


def _recipe(settings: Settings) -> str:
    return settings.model.model_dump_json(exclude={"caution"}, exclude_defaults=True)


@lru_cache(maxsize=1)
def _digest(index: Index) -> str:
    examples = sorted([*index.examples, *index.drafts])
    return sha256(json.dumps([examples, sorted(passages(index.faq.answers()))]).encode()).hexdigest()
