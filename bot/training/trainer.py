"""Training in a process of its own, so that the bot keeps answering and never imports TensorFlow."""

import contextlib
import logging
import os
import threading
from collections.abc import Callable
from typing import Any

from sqlalchemy.exc import DatabaseError

from adapters.markup import plain
from adapters.registry import PLATFORMS
from bot.background import BackgroundTasks, Json, Progress, work_for_parent
from bot.errors import Refusal, UserError
from bot.i18n import Catalogue
from bot.knowledge.base import KnowledgeBase
from bot.knowledge.lookups import matched_exactly
from bot.logs import configure_logging
from bot.settings import Settings
from bot.store import records
from bot.store.database import Database, database_trouble
from bot.training.reports import Report, describe
from bot.training.versions import Mode, Rollback, due, roll_back
from nlp import InputError

log = logging.getLogger(__name__)

AUTOMATIC = "myna"
"""The author of a version that nobody asked for."""

_MOST_ROUNDS = 3


class Trainer:
    def __init__(self, kb: KnowledgeBase, settings: Settings, tasks: BackgroundTasks, catalogue: Catalogue) -> None:
        self._kb = kb
        self._settings = settings
        self._tasks = tasks
        self._catalogue = catalogue
        self.running = threading.Lock()
        """Held from before a training process starts until its result is told."""

    def train_apart(self, author: str, mode: Mode, progress: Progress = log.info) -> Report | None:
        """Waits for the result. Raises UserError if training fails, which leaves the live model as it was."""
        self._tell_step("")
        rules: dict[str, Any] = {name: {"train_on_messages", "match_labels"} for name in PLATFORMS}
        settings = self._settings.model_dump(mode="json", include={"data_dir": True, "model": True} | rules)
        settings["database_url"] = self._settings.database_url.get_secret_value()
        # These would overrule the job, whose paths start from the config's folder already.
        overruling = ("MYNA_DATA_DIR", "MYNA_DATABASE_URL", "MYNA_MODEL")
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith(overruling)}

        def tell(step: str) -> None:
            self._tell_step(step)
            progress(step)

        news = self._tasks.run_apart(__name__, {"settings": settings, "author": author, "mode": mode}, tell, env)
        if "report" not in news:
            raise UserError(news.get("error", "Training stopped before it finished, perhaps for lack of memory."))
        self._kb.refresh()
        return Report(**news["report"]) if news["report"] else None

    def start(self, job: Callable[[], None]) -> bool:
        """Runs a job that trains in the background, unless this or another process is training already."""
        if self.is_training() or not self.running.acquire(blocking=False):
            return False

        def run() -> None:
            try:
                job()
            finally:
                self.running.release()

        self._tasks.start(run)
        return True

    def is_training(self) -> bool:
        return self._kb.db.is_locked("training") or self.running.locked()

    def roll_back(self, expected: int | None = None) -> Rollback:
        """Not during a training, whose model would take the restored one's place."""
        with self._kb.db.lock("training", wait=False) as free:
            if not free or self.running.locked():
                raise Refusal("rollback.busy")
            return roll_back(self._kb, self._settings, expected)

    def catch_up(self) -> None:
        """Trains for as long as a model is due: the FAQ may change, or the gate set labels aside, meanwhile."""
        for _ in range(_MOST_ROUNDS):
            if not due(self._kb, self._settings) or not (report := self.train_apart(AUTOMATIC, "automatic")):
                return
            log.info("%s", plain(describe(self._kb.db, report, self._catalogue.words(), private=False)))
            if report.version is None:
                with self._kb.db.write() as connection:
                    if report.change:
                        records.post_notice(connection, "notice.refused_change", change=report.change)
                    else:
                        records.post_notice(connection, "notice.refused", count=len(report.blamed))

    def train_if_due(self) -> None:
        """In the background. After a failure the admins are told, and the next try waits."""

        def job() -> None:
            try:
                self.catch_up()
            except UserError as error:
                log.error("%s", error)
                with self._kb.db.write() as connection:
                    records.TRAINING_PAUSE.put(connection, True)
                    if records.TRAINING_FAILURE_TOLD.claim(connection, True):
                        records.post_notice(connection, "retrain.failed", cause=str(error))

        with self._kb.db.read() as connection:
            resting = records.TRAINING_PAUSE.get(connection)
        if not resting and due(self._kb, self._settings):
            self.start(job)

    def _tell_step(self, step: str) -> None:
        """For the dashboard, which another process may serve. No training fails for want of it."""
        with contextlib.suppress(DatabaseError), self._kb.db.write() as connection:
            records.TRAINING_STEP.put(connection, step)


def _train_for_parent(job: Json, progress: Progress) -> Json:
    from bot.training.retraining import retrain

    try:
        settings = Settings(**job["settings"])
        configure_logging(settings, timestamps=False)
        with contextlib.closing(Database.of(settings)) as db:
            kb = KnowledgeBase(db, settings.model, matched_exactly(settings))
            report = retrain(kb, settings, job["author"], job["mode"], progress)
        return {"report": report and report.model_dump(mode="json")}
    except (InputError, UserError) as error:
        return {"error": str(error)}
    except DatabaseError as error:
        return {"error": database_trouble(error)}
    except OSError as error:
        return {"error": f"Training failed: {error.strerror}."}
    except Exception as error:
        log.exception("Training failed.")
        return {"error": f"Training failed with {type(error).__name__}. The log says where."}


if __name__ == "__main__":
    work_for_parent(_train_for_parent)
