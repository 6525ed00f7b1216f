"""Work that goes on after the reply that started it."""

import logging
import subprocess
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class BackgroundTasks:
    def __init__(self) -> None:
        self.children: set[subprocess.Popen[str]] = set()
        """Processes that end when this one does."""
        self.closed = False
        self._jobs: set[threading.Thread] = set()

    def start(self, job: Callable[[], object]) -> None:
        def run() -> None:
            try:
                job()
            except Exception:
                log.exception("A background job failed.")
            finally:
                self._jobs.discard(thread)

        thread = threading.Thread(target=run, daemon=True)
        self._jobs.add(thread)
        thread.start()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def close(self) -> None:
        self.closed = True
        for child in list(self.children):
            child.kill()
