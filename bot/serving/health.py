"""Whether this process can answer now."""

from sqlalchemy.exc import SQLAlchemyError

from bot.knowledge.base import KnowledgeBase
from bot.platforms import Platforms
from bot.store import state
from bot.store.database import Database
from nlp import InputError


def healthz(kb: KnowledgeBase, platforms: Platforms) -> tuple[str, int]:
    """The text and status of /healthz, on whichever port. It asks the database, so call it from a thread."""
    return ("ok", 200) if all(parts(kb, platforms).values()) else ("unhealthy", 503)


def parts(kb: KnowledgeBase, platforms: Platforms) -> dict[str, bool]:
    """The database, the model, and each platform that this process is meant to serve."""
    served = {name: platforms.status(name).healthy for name in platforms.expected}
    database = _database_works(kb.db)
    return {"database": database, "model": database and _model_works(kb), **served}


def _database_works(db: Database) -> bool:
    try:
        with db.read() as connection:
            state.get(connection, "revision")
    except SQLAlchemyError:
        return False
    return db.writable


def _model_works(kb: KnowledgeBase) -> bool:
    try:
        return kb.current.model is not None
    except (InputError, SQLAlchemyError):
        return False
