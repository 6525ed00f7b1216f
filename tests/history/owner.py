"""An FAQ with its database and its file, but with no model and no chat."""

import json
from dataclasses import replace

from bot.knowledge.base import KnowledgeBase
from bot.settings import Settings
from bot.store import changes
from bot.store.changes import Editor
from bot.store.database import Database
from bot.teaching import editing, faq_file, history, transfer
from nlp.formats import read_faq, write_faq

MODERATOR = Editor("telegram:2", "chat")


def entry(tag, *responses, **keys):
    return {"tag": tag, "patterns": [f"about {tag}", f"{tag} please"], "responses": list(responses)} | keys


class Owner:
    def __init__(self, folder, url=""):
        self.folder, self.file = folder, folder / "intents.json"
        self.settings = Settings(intents=self.file, data_dir=folder / "data", database_url=url)
        self.db = Database(self.settings.data_dir, url)
        self.kb = KnowledgeBase(self.db, self.settings.model)

    def close(self):
        self.db.close()

    @property
    def intents(self):
        return self.kb.refresh().faq.intents

    @property
    def answers(self):
        return {tag: list(intent.responses_in([])) for tag, intent in self.intents.items()}

    @property
    def changes(self):
        with self.db.read() as connection:
            return changes.latest(connection, 1000)

    def saves(self, *entries, **top):
        self.file.write_text(json.dumps({"intents": entries} | top), encoding="utf-8")
        self.restarts()

    def retypes(self, old, new, path=None):
        path = path or self.file
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")
        self.restarts()

    def restarts(self):
        faq_file.take_in(self.kb, self.settings)

    def teaches(self, tag, answer):
        if tag in self.intents:
            return editing.edit(self.kb, MODERATOR, tag, lambda intent: replace(intent, responses={"": (answer,)}))
        return editing.create(self.kb, MODERATOR, entry(tag)["patterns"], [answer], tag)[1]

    def removes(self, tag):
        return editing.remove(self.kb, MODERATOR, tag)

    def renames(self, old, new):
        return editing.rename(self.kb, MODERATOR, old, new)

    def undoes(self, change=None):
        return history.undo(self.kb, MODERATOR, (change or self.changes[0]).id)[0]

    def exports(self, name="faq.csv"):
        write_faq(transfer.exportable(self.kb), self.folder / name)
        return self.folder / name

    def writes(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def imports(self, source, **options):
        faq = read_faq(source) if hasattr(source, "exists") else source
        return transfer.import_faq(self.kb, self.settings, "terminal:operator", faq, **options)


def delete_rows(path, tag):
    rows = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(row for row in rows if not row.startswith(f"{tag},")), encoding="utf-8")
