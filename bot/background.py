"""Work that goes on after the reply that started it, in a thread or in a process of its own.

Such a process reads its job from standard input, and writes its progress and then its result as JSON lines. It ends
when nobody reads those lines any more, which is when its parent ends, however that comes about.
"""

import contextlib
import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

log = logging.getLogger(__name__)

Progress = Callable[[str], None]
Json = dict[str, Any]

_HEARTBEAT_SECONDS = 0.1


class BackgroundTasks:
    def __init__(self) -> None:
        self._children: set[subprocess.Popen[str]] = set()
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

    def run_apart(self, module: str, job: Json, progress: Progress, env: Mapping[str, str] | None = None) -> Json:
        """Runs a module that calls `work_for_parent`, and waits for its result. That is empty if the process died."""
        # -P keeps a folder named `bot` or `nlp` in the working directory from being imported.
        command, pipe = [sys.executable, "-P", "-m", module], subprocess.PIPE
        # In a session of its own, so that Ctrl-C reaches only this process.
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, text=True, start_new_session=True) as child:
            assert child.stdin and child.stdout
            self._children.add(child)
            try:
                with contextlib.suppress(BrokenPipeError):  # It was killed already.
                    os.write(child.stdin.fileno(), f"{json.dumps(job)}\n".encode())
                while "progress" in (news := _message(child.stdout.readline())):
                    if news["progress"]:
                        progress(news["progress"])
            finally:
                self._children.discard(child)
                child.kill()  # Its work is committed or lost by now, and TensorFlow takes a second to exit.
        return news

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def close(self) -> None:
        self.closed = True
        for child in list(self._children):
            child.kill()


def work_for_parent(work: Callable[[Json, Progress], Json]) -> None:
    """The child's side of `run_apart`."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints stays out of the pipe.
    if hasattr(os, "nice"):
        os.nice(10)
    one_writer = threading.Lock()

    def tell(news: Json) -> None:
        try:
            with one_writer:
                print(json.dumps(news), file=pipe, flush=True)
        except OSError:
            os._exit(1)  # The parent has gone.

    def end_with_parent() -> None:
        """Waiting for standard input to end would be simpler, but on Windows that blocks SciPy's import for good."""
        while True:
            tell({"progress": ""})
            time.sleep(_HEARTBEAT_SECONDS)

    if job := _message(sys.stdin.readline()):
        threading.Thread(target=end_with_parent, daemon=True).start()
        tell(work(job, lambda step: tell({"progress": step})))


def _message(line: str) -> Json:
    """Empty if the other process ended before the line did."""
    return json.loads(line) if line.endswith("\n") else {}
