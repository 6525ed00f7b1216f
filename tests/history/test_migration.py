"""Edits that lay on top of the intents file, as the first release stored them."""

import json
from contextlib import closing
from hashlib import sha256

from alembic import command, config
from sqlalchemy import text

from bot.store.database import MIGRATIONS
from bot.store.engines import open_engine
from tests.history.owner import Owner, entry
from tests.postgres import on_both_databases, url_for

FILE = json.dumps({"$schema": "ours", "intents": [entry("hours", "9:00"), entry("refund", "15"), entry("rules", "Up")]})
EDITS = [
    (1, "refund", "responses", "ko", ["열흘"], "active"),
    (2, "hours", "responses", "", ["8:00"], "overruled"),
    (2, "hours", "title", "", ["When?"], "active"),
    (3, "parking", "create", "", [], "active"),
    (3, "parking", "add_patterns", "", ["where to park"], "active"),
    (3, "parking", "responses", "", ["Behind."], "active"),
    (4, "rules", "remove", "", [], "active"),
    (5, "refund", "remove_patterns", "", ["about refund"], "undone"),
]


def store_as_released(url):
    engine = open_engine(url)
    with engine.begin() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(alembic, "0001")
        state = {"faq": FILE, "faq_digest": sha256(FILE.encode()).hexdigest(), "faq_time": "1", "revision": "r"}
        connection.execute(text("INSERT INTO state VALUES (:k, :v)"), [{"k": k, "v": v} for k, v in state.items()])
        for number, (change, tag, kind, language, texts, outcome) in enumerate(EDITS, 1):
            values = f"{number}, {change}, {change}, 'ann', '{tag}', '{kind}', '{language}', '{json.dumps(texts)}'"
            connection.exec_driver_sql(f"INSERT INTO edits VALUES ({values}, '{outcome}')")
    engine.dispose()


@on_both_databases
def test_edits_become_the_history_and_the_unchanged_file_does_not_undo_them(tmp_path, kind):
    store_as_released(url := url_for(kind) or f"sqlite:///{tmp_path / 'old.db'}")
    (tmp_path / "intents.json").write_text(FILE)
    with closing(Owner(tmp_path, url)) as owner:
        owner.restarts()
        assert owner.answers == {"hours": ["9:00"], "refund": ["15"], "parking": ["Behind."]}
        assert owner.intents["refund"].responses["ko"] == ("열흘",) and owner.intents["hours"].title == {"": "When?"}
        assert owner.kb.current.faq.extra == {"$schema": "ours"}
        past = owner.changes[::-1]
        assert [change.id for change in past if change.undone] == [4, 8]
        assert [change.time for change in past if change.author == "ann"] == [1, 2, 2, 3, 4, 5]
        owner.retypes("9:00", "7:00")
        owner.undoes(past[6])
        owner.undoes(past[8])
        assert owner.answers == {"hours": ["7:00"], "refund": ["15"], "parking": ["Behind."], "rules": ["Up"]}
        assert owner.intents["refund"].patterns == ("refund please",)
