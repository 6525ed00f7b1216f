"""What a moderator replied by hand to a question that the bot missed. It goes with the question, or with its author."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, func, select

from bot.store.database import upsert
from bot.store.tables import team_answers


def put(connection: Connection, message_id: int, person: str, text: str) -> None:
    """Of several replies the longest stays, since the others are mostly courtesies."""
    statement = upsert(connection, team_answers).values(message_id=message_id, person=person, text=text)
    longer = func.length(team_answers.c.text) < len(text)
    connection.execute(
        statement.on_conflict_do_update(
            index_elements=["message_id"], set_={"person": person, "text": text}, where=longer
        )
    )


def to(connection: Connection, message_ids: Collection[int]) -> dict[int, str]:
    rows = connection.execute(select(team_answers).where(team_answers.c.message_id.in_(message_ids)))
    return {row.message_id: row.text for row in rows}


def erase(connection: Connection, person: str) -> None:
    connection.execute(delete(team_answers).where(team_answers.c.person == person))
