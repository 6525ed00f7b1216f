import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlalchemy.exc import DBAPIError

from bot.errors import UserError
from bot.store import records, state
from bot.store.database import Database, database_trouble, is_outage
from bot.store.engines import open_engine
from bot.store.tables import metadata
from tests.postgres import postgres, url_for


def shape(engine):
    """With what Alembic's comparison leaves out: partial indexes, primary keys and never-reused ids."""
    schema = inspect(engine)

    def of(table):
        columns = [column | {"type": str(column["type"])} for column in schema.get_columns(table)]
        indexes = [
            index | {"dialect_options": {key: str(value) for key, value in index.get("dialect_options", {}).items()}}
            for index in schema.get_indexes(table)
        ]
        keys = schema.get_pk_constraint(table), schema.get_foreign_keys(table), schema.get_unique_constraints(table)
        return columns, indexes, keys

    tables = {table: of(table) for table in schema.get_table_names() if table != "alembic_version"}
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            return tables, set(connection.scalars(text("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCR%'")))
    return tables


def test_the_migrations_make_exactly_the_tables_that_the_code_declares(db, tmp_path):
    with db.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []
    declared = open_engine(url_for(db.engine.dialect.name) or f"sqlite:///{tmp_path / 'declared.db'}")
    metadata.create_all(declared)
    assert shape(db.engine) == shape(declared)
    declared.dispose()


def test_a_database_from_a_newer_version_is_refused(db, connect):
    with db.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UserError, match="newer Myna"):
        connect()


def test_a_failed_transaction_leaves_nothing(db):
    with pytest.raises(ZeroDivisionError), db.write() as connection:
        state.put(connection, "faq", "half")
        raise ZeroDivisionError
    with db.read() as connection:
        assert state.get(connection, "faq") == ""


def test_a_lock_is_had_by_one_at_a_time(db, connect):
    other = connect()
    with db.lock("training", wait=False) as ours, other.lock("training", wait=False) as theirs:
        assert ours and not theirs
    with other.lock("training", wait=False) as theirs:
        assert theirs


def test_of_many_who_claim_a_key_at_once_one_gets_it(connect):
    start = threading.Barrier(6)

    def claim(db):
        start.wait()
        with db.write() as connection:
            return records.DIGEST_SENT.claim(connection, True)

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(claim, [connect() for _ in range(6)])) == 1


def test_a_wrong_statement_is_no_outage_so_nothing_waits_for_it_to_pass(db):
    with pytest.raises(DBAPIError) as raised, db.write() as connection:
        connection.execute(text("SELECT nothing FROM state"))
    assert not is_outage(raised.value) and db.writable


def test_a_server_that_is_not_there_is_an_outage_explained_without_the_password(tmp_path):
    pytest.importorskip("psycopg")
    with pytest.raises(DBAPIError) as raised:
        Database(tmp_path, f"postgresql://myna:sesame@/myna?host={tmp_path}")
    assert is_outage(raised.value)
    assert "database_url" in database_trouble(raised.value) and "sesame" not in database_trouble(raised.value)


@pytest.mark.parametrize("url", ["myna", "mysql://host/myna", "postgresql://host:port/myna"])
def test_an_address_that_cannot_work_is_explained(tmp_path, url):
    with pytest.raises(UserError, match="database_url"):
        Database(tmp_path, url)


def test_a_postgresql_that_cannot_hold_korean_is_refused(tmp_path):
    with pytest.raises(UserError, match="UTF8"):
        Database(tmp_path, postgres().new_database("ENCODING 'LATIN1' TEMPLATE template0"))
