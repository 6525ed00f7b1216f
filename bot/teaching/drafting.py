"""Having the assistant draft wordings, when someone asks and by itself.

It is asked about one intent at a time, which even a small model can manage. Each reply is kept as it comes, so that a
run which is cut off resumes, and all of a run's drafts enter the FAQ as one change.
"""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice

from adapters.markup import plain
from bot.background import BackgroundTasks
from bot.errors import Refusal, UserError
from bot.i18n import Catalogue, shorten, storable
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.drafts import WORDINGS, StoredDraft
from bot.settings import Settings
from bot.store import records
from bot.store.changes import Editor
from bot.store.faq import StoredFaq
from bot.teaching import drafts
from bot.teaching.drafts import Outcome, Progress
from bot.training.trainer import AUTOMATIC, Trainer
from nlp import InputError
from nlp.drafting.reply import read_reply
from nlp.drafting.request import languages_of, request

log = logging.getLogger(__name__)

_MOST_FAILURES = 3
"""Intents in a row whose replies cannot be used, after which the model is taken to be unfit."""
_MOST_OF_AN_INTENT = 30
_NONSENSE = "The assistant's replies hold no lines of text,intent. Name a larger model under [assistant]."


class Drafter:
    def __init__(
        self, kb: KnowledgeBase, settings: Settings, tasks: BackgroundTasks, trainer: Trainer, catalogue: Catalogue
    ) -> None:
        self._kb = kb
        self._settings = settings
        self._tasks = tasks
        self._trainer = trainer
        self._catalogue = catalogue
        self._unasked = BackgroundTasks()
        """Apart from the others, since nobody should wait for it."""

    def run(self, by: Editor, progress: Progress) -> Outcome:
        """Drafts for the intents that lack them. What came before a failure is kept."""
        with self._turn():
            return self._draft(by, progress, automatic=False)

    def start(self, by: Editor, done: Callable[[Outcome], object] = lambda _: None) -> int:
        """In the background. Returns for how many intents."""
        if not (count := len(drafts.lacking(self._kb))):
            raise Refusal("drafts.none_lack")
        begun: Future[None] = Future()

        def job() -> None:
            with ExitStack() as turn:
                try:
                    turn.enter_context(self._turn())
                except Exception as error:
                    begun.set_exception(error)
                    return
                begun.set_result(None)
                outcome = self._draft_reporting(by, automatic=False)
            done(outcome)

        self._tasks.start(job)
        begun.result()
        return count

    def is_drafting(self) -> bool:
        return self._kb.db.is_locked("drafting")

    def draft_if_due(self) -> None:
        """For new and changed intents. After a failure the admins are told, and the next try waits."""

        def job() -> None:
            with suppress(Refusal), self._turn():
                failure = "The log says why."
                try:
                    failure = self._draft_reporting(Editor(AUTOMATIC, "assistant"), automatic=True).failure
                finally:
                    if failure:
                        self._rest_after(failure)

        if not self._settings.assistant.url or self._unasked.busy:
            return
        with self._kb.db.read() as connection:
            resting = records.DRAFTING_PAUSE.get(connection)
        if not resting and self._wanted(automatic=True):
            self._unasked.start(job)

    def _rest_after(self, failure: str) -> None:
        with self._kb.db.write() as connection:
            records.DRAFTING_PAUSE.put(connection, True)
            if records.DRAFTING_FAILURE_TOLD.claim(connection, True):
                records.post_notice(connection, "drafts.failed_unasked", cause=failure)

    def _draft_reporting(self, by: Editor, *, automatic: bool) -> Outcome:
        """Tells its steps and its end through the database, as another process may serve the page that shows them."""

        def tell(step: str) -> None:
            with self._kb.db.write() as connection:
                records.DRAFTING_NEWS.put(connection, step)

        words = self._catalogue.words([self._kb.current.roster.language])
        try:
            outcome = self._draft(by, tell, automatic=automatic)
        except (UserError, InputError) as error:
            outcome = Outcome(failure=str(error))
        except Refusal as refusal:
            outcome = Outcome(failure=plain(words.refusal(refusal)))
        tell(plain(drafts.describe(words, outcome)))
        log.info("%s", plain(drafts.describe(self._catalogue.words(), outcome, private=False)))
        self._trainer.train_if_due()
        return outcome

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One run at a time among all processes. One that only looks whether there is a run holds the lock briefly."""
        if not self._settings.assistant.url:
            raise Refusal("drafts.no_assistant")
        for _ in range(3):
            with self._kb.db.lock("drafting", wait=False) as ours:
                if ours:
                    yield
                    return
            time.sleep(0.05)
        raise Refusal("drafts.busy")

    def _draft(self, by: Editor, progress: Progress, *, automatic: bool) -> Outcome:
        stored = self._kb.refresh().stored
        keys = self._wanted(automatic)
        found, skipped, failure = self._ask_about(stored, keys, progress)
        new = [StoredDraft(*one) for reply in found.values() for one in reply]
        outcome = drafts.add(self._kb, self._settings.model, by, stored, new, progress) if new else Outcome()
        with self._kb.db.write() as connection:
            for key in found:
                records.DRAFT_REPLY.pop(connection, keys[key])
        return replace(outcome, skipped=skipped, failure=failure)

    def _wanted(self, automatic: bool) -> dict[int, str]:
        """By id, the key of each intent's reply. Those that got nonsense lately come last, or not at all."""
        lacking = drafts.lacking(self._kb, new_only=automatic)
        keys = {key: f"{key}:{drafts.digest(intent)}" for key, intent in lacking.items()}
        with self._kb.db.read() as connection:
            failed = records.DRAFT_NONSENSE.get_many(connection, keys.values())
        return {key: name for key, name in keys.items() if name not in failed} | ({} if automatic else keys)

    def _ask_about(
        self, stored: StoredFaq, keys: Mapping[int, str], progress: Progress
    ) -> tuple[dict[int, list[tuple[int, str, str]]], int, str]:
        """Each intent's drafts, how many got none, and what ended the run early, if anything did."""
        from bot.teaching.assistant import ask  # aiohttp is slow to import.

        faq, spoken = stored.version.faq, languages_of(stored.version.faq)
        with self._kb.db.read() as connection:
            kept = records.DRAFT_REPLY.get_many(connection, keys.values())
        found = {key: kept[name] for key, name in keys.items() if name in kept}
        asked: set[int] = set()
        in_a_row = 0
        for key in keys:
            if key in found or not (intent := stored.version.intents.get(key)):
                continue
            progress(f"Drafting {len(found.keys() | asked) + 1} of {len(keys)}: {shorten(intent.tag, 60)}")
            try:
                reply = ask(self._settings.assistant, request(faq, [intent], spoken), progress)
            except UserError as error:
                return found, len(asked - found.keys()), str(error)
            asked.add(key)
            rows = list(dict.fromkeys(drafts.filed(stored, read_reply(storable(reply), faq).rows)))
            with self._kb.db.write() as connection:
                for owner in {one.owner for one in rows if one.kind == WORDINGS} & (keys.keys() - found.keys()):
                    found[owner] = [*islice((one for one in rows if one.owner == owner), _MOST_OF_AN_INTENT)]
                    records.DRAFT_REPLY.put(connection, found[owner], keys[owner])
                if key not in found:
                    records.DRAFT_NONSENSE.put(connection, True, keys[key])
            if (in_a_row := 0 if key in found else in_a_row + 1) == _MOST_FAILURES:
                break
        unfit = in_a_row == _MOST_FAILURES or (asked and not found)
        return found, len(asked - found.keys()), _NONSENSE if unfit else ""
