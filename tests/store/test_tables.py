"""Each module of the store, on both databases."""

import time
from datetime import date

import pytest
from sqlalchemy import update

from adapters.base import Chat, Event, Person
from bot.people import conversation_of, person_of
from bot.store import consents, event_queue, labels, messages, models, questions, records, tables, tallies
from bot.store.models import TrainingExample
from bot.store.records import Dialog, Visitor
from tests.store.conftest import said

ODD = "영업시간 50%_off \\ 'x' \"y\" 🐦\n\ttab"


@pytest.fixture
def connection(db):
    with db.write() as connection:
        yield connection


def event(number, user="3"):
    return Event("telegram", str(number), "message", Chat(user), Person(user), f"{ODD} {number}")


def test_a_message_is_logged_once_and_comes_back_as_it_was(connection):
    assert messages.add(connection, [said(ODD, 1), said("other", 2)]) == [(1, True), (2, True)]
    assert messages.add(connection, [said(ODD, 1)]) == [(1, False)]
    assert [message.text for message in messages.rows(connection)] == [ODD, "other"]
    assert messages.get(connection, 2**40) is None and messages.get(connection, 2**70) is None


@pytest.mark.parametrize(("search", "found"), [("50%_OFF", 1), ("%", 1), ("\\", 1), ("영업", 1), ("5_%", 0)])
def test_a_search_takes_wildcards_as_text(connection, search, found):
    messages.add(connection, [said(ODD, 1), said("other", 2)])
    assert len(messages.latest(connection, 10, *messages.matching(connection, search=search))) == found


@pytest.mark.parametrize("search", ["привет", "(ÉCOLE*", "école ПРИВЕТ"])
def test_a_search_takes_any_letter_case_in_any_script(connection, search):
    messages.add(connection, [said("Привет, (École*)", 1), said("other", 2)])
    assert [row.id for row in messages.rows(connection, *messages.matching(connection, search=search))] == [1]


def test_erasing_a_person_takes_their_labels_and_hands_on_their_questions(connection):
    theirs = said("when", 2)
    messages.add(connection, [said("when", 1, "telegram:4"), theirs])
    questions.add(connection, [questions.Asking(theirs.question, number, 1.0, True) for number in (1, 2)])
    labels.put(connection, 2, "hours", None, "telegram:1", confirmed=False)
    questions.hand_on(connection, "telegram:3")
    assert messages.erase(connection, "telegram:3") == 1
    assert not labels.every(connection)
    assert [(row.id, row.asked) for row in questions.misses(connection, 5)] == [(1, 1)]
    assert messages.add(connection, [said("new", 3)]) == [(3, True)], "an old button must not reach a new message"


def test_old_messages_expire_unless_they_are_labelled(connection):
    messages.add(connection, [said("old", 1, time=1), said("labelled", 2, time=1), said("new", 3)])
    labels.put(connection, 2, "hours", None, "telegram:1", confirmed=False)
    assert messages.expire(connection, time.time() - 60, 100) == 1
    assert [message.text for message in messages.rows(connection)] == ["labelled", "new"]


def test_messages_and_consent_follow_a_group_to_its_new_id(connection):
    messages.add(connection, [said("hello", 1)])
    consents.give(connection, "telegram:3", "3")
    messages.move(connection, "telegram", "3", "-100")
    consents.move(connection, "3", "-100")
    assert [(row.chat, row.event, row.consented) for row in messages.rows(connection)] == [("-100", "3:1", True)]


def test_the_inbox_gives_each_conversation_in_order_and_ignores_a_repeat(connection):
    event_queue.add(connection, [event(1), event(2, "4"), event(3), event(1)])
    names = sorted(event_queue.conversations(connection, ["telegram"], 10))
    ours, theirs = event_queue.waiting(connection, names)
    assert [entry.event for entry in ours] == [event(1), event(3)] and len(theirs) == 1
    event_queue.finish(connection, [entry.id for entry in ours])
    event_queue.add(connection, [event(1)])
    assert event_queue.count(connection) == 1 and not event_queue.conversations(connection, ["discord"], 10)


def test_only_the_events_that_cannot_be_read_are_dropped(connection):
    event_queue.add(connection, [event(1), event(2)])
    connection.execute(update(tables.inbox).where(tables.inbox.c.id == 1).values(event='{"kind": "dance"'))
    assert event_queue.drop_unreadable(connection, names := ["telegram:3:3:"]) == 1
    assert [entry.event for entry in event_queue.waiting(connection, names)[0]] == [event(2)]


def test_a_record_expires_and_a_notice_is_taken_once(connection):
    records.DIALOG.put(connection, dialog := Dialog(slots={"name": ODD}), "kept", seconds=60)
    records.DIALOG.put(connection, dialog, "gone", seconds=-1)
    assert records.DIALOG.get_many(connection, ["kept", "gone"]) == {"kept": dialog}
    assert [records.DIALOG.claim(connection, dialog, "gone", seconds=60) for _ in range(2)] == [True, False]
    records.post_notice(connection, "notice.refused", count=2)
    [key] = records.NOTICE.holders(connection)
    assert [records.NOTICE.pop(connection, key) for _ in range(2)] == [("notice.refused", {"count": 2}), None]


def test_records_read_as_the_first_release_wrote_them(connection):
    who = {"id": "2", "name": "Ann", "locale": "", "roles": ["7"], "anonymous": False}
    written = {
        "session:abc": {"platform": "discord", "who": who, "community": "9", "since": 5.0},
        "dialog:telegram:3:-100:": {"context": "order", "tag": "", "asked": "", "slots": {}},
        "human:telegram:3": "Ann",
        "topics": {"4": [2, 5]},
        "draft:blank:0:telegram:2": None,
    }
    rows = [{"key": key, "value": value, "person": "", "expires": time.time() + 60} for key, value in written.items()]
    connection.execute(tables.memory.insert(), rows)
    event = Event("telegram", "1", "message", Chat("-100", "-100"), Person("3"))
    assert records.SESSION.get(connection, "abc") == Visitor("discord", Person("2", "Ann", roles=("7",)), 5.0, "9")
    assert records.DIALOG.get(connection, conversation_of(event)) == Dialog("order")
    assert records.HANDOVER.get(connection, person_of(event)) == "Ann"
    assert records.TOPIC_SUMMARIES.get(connection) == {4: (2, 5)}
    assert records.NEW_INTENT.get(connection, "blank:0:telegram:2") is None


def test_only_the_latest_published_model_versions_are_kept(connect):
    db, archive = connect(), bytes(range(251)) * 2500
    for _ in range(models.KEPT + 2):
        live = models.stage(db, archive, "myna", {"examples": 1}, {})
        with db.write() as connection:
            models.publish(connection, live, [TrainingExample(ODD, "hours")])
    abandoned = models.stage(db, archive, "myna", {}, {})
    with db.write() as connection:
        models.step_back(connection, live - 2)
        assert [version.id for version in models.servable(connection)] == [5, 4, 3]
    models.prune(db)
    with db.read() as connection:
        assert [models.archive(connection, version) for version in (5, 1, abandoned)] == [archive, b"", b""]
        assert models.examples_of(connection, 5) == [TrainingExample(ODD, "hours")]


def test_tallies_add_up(connection):
    for _ in range(2):
        tallies.add(connection, [tallies.Mark(time.time(), "telegram", "hours", ["asked", "answered"])])
    [total] = tallies.totals(connection, date.today(), "intent")
    assert (total.intent, total.asked, total.helped) == ("hours", 2, 0) and type(total.asked) is int
