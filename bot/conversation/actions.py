"""Actions: the operator's own Python functions, which an intent can call."""

import asyncio
import importlib.util
import inspect
import logging
import sys
import threading
import traceback
from collections.abc import Awaitable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from bot.errors import UserError

log = logging.getLogger(__name__)

MOST_RUNNING = 32
"""Python cannot stop a function that overruns, so only this many may be under way."""


@dataclass(frozen=True)
class Request:
    """What an action is called with."""

    text: str
    slots: Mapping[str, str]
    name: str
    user: str
    platform: str
    language: str


class ActionFailed(Exception):
    """The cause has been logged."""


class Actions:
    def __init__(self, path: Path | None, seconds: float) -> None:
        self._path = path
        self._module: ModuleType | None = None
        self._seconds = seconds
        self._room = threading.Semaphore(MOST_RUNNING)

    def __bool__(self) -> bool:
        return self._path is not None

    def load(self) -> None:
        """Runs the operator's file, which only a process that chats has reason to do."""
        self._module = _load(self._path) if self._path else None

    def call(self, name: str, request: Request) -> object:
        function = getattr(self._module, name, None)
        # What the module merely imports is not the operator's choice of action.
        if not (self._module and inspect.isfunction(function) and function.__module__ == self._module.__name__):
            log.error("The actions file defines no function %s.", name)
            raise ActionFailed
        if not self._room.acquire(blocking=False):
            log.error("The action %s was not called, as %s others are still running.", name, MOST_RUNNING)
            raise ActionFailed
        result: Future[object] = Future()

        def run() -> None:
            try:
                value = function(request)
                result.set_result(asyncio.run(self._awaited(value)) if inspect.isawaitable(value) else value)
            except BaseException as error:
                result.set_exception(error)
            finally:
                self._room.release()

        threading.Thread(target=run, daemon=True).start()
        try:
            return result.result(self._seconds)
        except TimeoutError:
            log.error("The action %s took longer than %g s.", name, self._seconds)
        except BaseException as error:
            # The error's own message is left out, as it may quote the member.
            place = traceback.extract_tb(error.__traceback__)[-1]
            log.error("The action %s raised %s at %s:%s.", name, type(error).__name__, place.filename, place.lineno)
        raise ActionFailed

    async def _awaited(self, value: Awaitable[object]) -> object:
        return await asyncio.wait_for(value, self._seconds)


def _load(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("myna_actions", path.with_suffix(".py"))
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise UserError(f"Cannot load the actions in {path}: {type(error).__name__}: {error}") from None
    return module
