"""Whether this process can answer now."""

from sqlalchemy.exc import SQLAlchemyError

from bot.app import Myna
from bot.store import state
from nlp.errors import InputError


def healthy(app: Myna) -> bool:
    """It asks the database, so call it from a thread."""
    return all(parts(app).values())


def parts(app: Myna) -> dict[str, bool]:
    """The database, the model, and each platform that this process is meant to serve."""
    platforms = {name: app.platforms.status(name).healthy for name in app.platforms.expected}
    database = _database_works(app)
    return {"database": database, "model": database and _model_works(app), **platforms}


def _database_works(app: Myna) -> bool:
    try:
        with app.db.read() as connection:
            state.get(connection, "revision")
    except SQLAlchemyError:
        return False
    return app.db.writable


def _model_works(app: Myna) -> bool:
    try:
        return app.knowledge.model is not None
    except (InputError, SQLAlchemyError):
        return False
