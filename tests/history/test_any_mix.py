"""Random mixes of every way to change the FAQ, against a plain model of what each person meant.

The model knows each entry by a number, and each fact about it: its tag, its answer and each of its patterns. Whoever
changes a fact, in whichever copy of the FAQ, means to set that fact and no other.
"""

import random
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count

import pytest

from bot.store import records
from bot.teaching import editing, transfer
from nlp.faq.reading import faq_from
from nlp.formats import read_faq, write_faq
from tests.history.owner import MODERATOR, Owner

STEPS = 40


@dataclass(frozen=True)
class Entry:
    tag: str
    answer: str
    patterns: frozenset

    def as_json(self):
        return {"tag": self.tag, "patterns": sorted(self.patterns), "responses": [self.answer]}


def carried_over(old, now, new):
    """An entry that someone turned from `old` into `new`, while the FAQ had `now`. None is no entry."""
    if not now or not new:
        return new
    old = old or Entry(new.tag, None, frozenset())
    tag, answer = new.tag if new.tag != old.tag else now.tag, new.answer if new.answer != old.answer else now.answer
    return Entry(tag, answer, now.patterns - (old.patterns - new.patterns) | (new.patterns - old.patterns))


def costs_work(old, now, new):
    """Whether that replaces what someone else did."""
    if not now or not new:
        return bool(old and now != old and (now or new))
    pairs = [(getattr(old, fact, None), getattr(now, fact), getattr(new, fact)) for fact in ("tag", "answer")]
    return any(len({*sides}) == 3 for sides in pairs[0 if old else 1 :])


class Team:
    def __init__(self, owner, seed):
        self.owner, self.random, self.numbers = owner, random.Random(seed), count()
        self.faq = dict(self.new_entry() for _ in range(8))
        self.file, self.export, self.past = dict(self.faq), None, {}
        owner.saves(*(entry.as_json() for entry in self.file.values()))

    def word(self):
        return f"w{next(self.numbers)}"

    def new_entry(self):
        return self.word(), Entry(self.word(), self.word(), frozenset(self.word() for _ in range(4)))

    def edit_of(self, copy):
        """One entry of a copy of the FAQ, and what becomes of it."""
        key, entry = self.random.choice(sorted(copy.items()))
        fewer = entry.patterns - {self.random.choice(sorted(entry.patterns))} if len(entry.patterns) > 3 else None
        return self.random.choice(
            [
                self.new_entry(),
                (key, None) if min(len(copy), len(self.faq)) > 4 else self.new_entry(),
                (key, replace(entry, tag=self.word())),
                (key, replace(entry, answer=self.word())),
                (key, replace(entry, answer=self.word())),
                (key, replace(entry, patterns=fewer or entry.patterns | {self.word()})),
            ]
        )

    def mean(self, edits):
        """Each edit is an entry's number, and the entry before and after. Returns whether someone must be told."""
        must_tell = any(costs_work(old, self.faq.get(key), new) for key, old, new in edits)
        changed = {key: carried_over(old, self.faq.get(key), new) for key, old, new in edits}
        self.faq = without_none(self.faq | changed)
        return must_tell

    def teach(self):
        (key, new), kb = self.edit_of(self.faq), self.owner.kb
        if not (old := self.faq.get(key)):
            editing.create(kb, MODERATOR, sorted(new.patterns), [new.answer], new.tag)
        elif not new:
            self.owner.removes(old.tag)
        elif new.tag != old.tag:
            self.owner.renames(old.tag, new.tag)
        else:
            parts = {"patterns": tuple(sorted(new.patterns)), "responses": {"": (new.answer,)}}
            editing.edit(kb, MODERATOR, old.tag, lambda intent: replace(intent, **parts))
        self.mean([(key, old, new)])

    def save_file(self):
        key, new = self.edit_of(self.file)
        must_tell, self.file = self.mean([(key, self.file.get(key), new)]), without_none(self.file | {key: new})
        self.owner.saves(*(entry.as_json() for entry in self.file.values()))
        with self.owner.db.write() as connection:
            told = [records.NOTICE.pop(connection, notice) for notice in records.NOTICE.holders(connection)]
        assert bool(told) == must_tell

    def make_export(self):
        self.export = dict(self.faq), transfer.exportable(self.owner.kb).extra

    def import_export(self):
        if not self.export:
            return
        (copy, stamp), self.export = self.export, None
        key, new = self.edit_of(copy)
        entries = [entry.as_json() for entry in without_none(copy | {key: new}).values()]
        sheet = self.owner.folder / self.random.choice(["faq.csv", "faq.json"])
        write_faq(faq_from({**stamp, "intents": entries}, "faq"), sheet)
        report = self.owner.imports(sheet)
        assert bool(report.effect.overruled) == self.mean([(key, copy.get(key), new)])
        self.file = dict(self.faq) if report.change else self.file

    def import_sheet(self):
        key, new = self.new_entry()
        self.owner.imports(faq_from([new.as_json()], "sheet"))
        self.mean([(key, None, new)])
        self.file = dict(self.faq)

    def undo(self):
        if not (changes := [change for change in self.owner.changes if change.id in self.past and not change.undone]):
            return
        change = self.random.choice(changes[:5])
        before, after = self.past[change.id]
        edits = [(key, after.get(key), before.get(key)) for key in before | after if after.get(key) != before.get(key)]
        was = self.faq
        self.mean([(key, old, new) for key, old, new in edits if key in was or not old])
        if self.faq != was:
            self.owner.undoes(change)

    def restart(self):
        self.owner.restarts()

    def play(self):
        steps = [self.teach, self.save_file, self.undo] * 2
        steps += [self.make_export, self.import_export, self.import_export, self.import_sheet, self.restart]
        for _ in range(STEPS):
            before, last = self.faq, self.owner.changes[0].id
            self.random.choice(steps)()
            if (number := self.owner.changes[0].id) != last:
                self.past[number] = before, self.faq
            assert entries_in(self.owner.intents) == set(self.faq.values())
            assert entries_in(read_faq(self.owner.file).intents) == set(self.file.values())


def without_none(entries):
    return {key: entry for key, entry in entries.items() if entry}


def entries_in(intents):
    return {Entry(tag, "|".join(one.responses_in([])), frozenset(one.patterns)) for tag, one in intents.items()}


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 50))])
def test_nothing_is_lost_without_a_notice_and_nothing_deleted_comes_back(tmp_path, seed):
    with closing(Owner(tmp_path)) as owner:
        Team(owner, seed).play()
