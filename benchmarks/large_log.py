"""A bot with 1,000 intents and a million logged messages, all generated, for timing what reads them."""

import itertools
import json
import random
import time
from collections import Counter
from pathlib import Path

from sqlalchemy import Connection, insert

from bot.app import Myna
from bot.store import labels, questions, tables, tallies
from bot.store.messages import question_of

DAYS = 89
"""Just short of when messages expire."""

_VERBS = "change cancel find renew share export reset pay hide report move print verify rename pause link copy lock"
_NOUNS = (
    "account order invoice password ticket badge avatar playlist coupon address booking parcel profile wallet server "
    "channel receipt voucher licence backup calendar album device contract review message template folder project "
    "payment refund course example team role event poll theme token report camera printer router battery locker seat "
    "meal permit visa loan budget recipe workout map alarm podcast"
)
_WORDINGS = "how do I {} my {}", "can I {} the {}", "I want to {} a {}", "help me {} this {}", "where to {} my {}"
_OPENINGS = "", "hi, ", "hello all, ", "quick question: ", "sorry, ", "hey ", "good morning, ", "please, "
_ENDINGS = "?", " today?", " on my phone?", " from abroad?", " without signing in?", " again?", ", it is urgent"
_TOPICS = list(itertools.product(_VERBS.split(), _NOUNS.split()))[:1000]
_COLUMNS = (
    "time platform chat event person by_team mode text question intent confidence decision reply model_version"
    " helped answered"
)


def write_faq(path: Path) -> None:
    intents = [
        {
            "tag": f"{verb}_{noun}",
            "patterns": [wording.format(verb, noun) for wording in _WORDINGS],
            "responses": [_answer(verb, noun)],
        }
        for verb, noun in _TOPICS
    ]
    path.write_text(json.dumps({"intents": intents}), encoding="utf-8")


def fill_log(app: Myna, count: int = 1_000_000) -> None:
    """Fills an empty log with `count` messages about the intents of `write_faq`, with their queue and statistics.

    Nearly a quarter of the texts are distinct, 20,000 people wrote them, and one message in 200 is labelled.
    """
    chance, now = random.Random(0), time.time()
    texts = [_question(chance) for _ in range(count // 3)]
    rows, marks, latest, asked = [], [], {}, Counter[str]()
    for number, (text, key, tag, reply, decision) in enumerate(chance.choices(texts, k=count), 1):
        moment = now - DAYS * 86400 * (1 - number / count)
        platform, user = "discord" if number % 3 == 0 else "telegram", str(100 + number * 7919 % 20_000)
        answered = decision == "answer"
        helped = chance.random() < 0.85 if answered and number % 5 == 0 else None
        source = moment, platform, user, str(number), f"{platform}:{user}", False, "asked"
        rows.append((*source, text, key, tag, 0.9 if answered else 0.3, decision, reply, 1, helped, answered))
        counts: list[tallies.Count] = ["asked", "answered"] if answered else ["asked"]
        counts += [] if helped is None else ["helped" if helped else "wrong"]
        marks.append(tallies.Mark(moment, platform, tag if answered else "", counts))
        latest[key] = number, tag, not answered
        asked[key] += 1
    with app.kb.changing() as connection:
        _insert_messages(connection, rows)
        tallies.add(connection, marks)
        for key in chance.sample(sorted(latest), count // 200):
            number, tag, _ = latest.pop(key)
            labels.put(connection, number, tag, None, "telegram:2", confirmed=False)
        waiting = [
            questions.Asking(key, number, asked[key] * chance.random() * (1 if missed else 0.1), missed, asked[key])
            for key, (number, _, missed) in latest.items()
        ]
        questions.add(connection, waiting)
    app.db.scrub()


def _question(chance: random.Random) -> tuple[str, str, str, str, str]:
    verb, noun = chance.choice(_TOPICS)
    wording = chance.choice(_WORDINGS).format(verb, noun)
    text = f"{chance.choice(_OPENINGS)}{wording}{chance.choice(_ENDINGS)}"
    text += f" It is number {chance.randrange(100_000)}." if chance.random() < 0.5 else ""
    decision = chance.choices(("answer", "suggest", "unknown"), (78, 12, 10))[0]
    reply = _answer(verb, noun) if decision == "answer" else "Sorry, I don't know the answer to that."
    return text, question_of(text), f"{verb}_{noun}", reply, decision


def _answer(verb: str, noun: str) -> str:
    return f"Open the settings, choose your {noun}, and press “{verb.title()}”. It takes effect within a minute."


def _insert_messages(connection: Connection, rows: list[tuple[object, ...]]) -> None:
    """Through the driver, and with the indexes made afterwards, which is several times as fast."""
    columns = _COLUMNS.split()
    statement = insert(tables.messages).compile(connection, column_keys=columns)
    for index in tables.messages.indexes:
        index.drop(connection)
    values = rows if statement.positional else [dict(zip(columns, row, strict=True)) for row in rows]
    connection.exec_driver_sql(str(statement), values)
    for index in tables.messages.indexes:
        index.create(connection)
