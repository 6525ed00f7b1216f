"""The config file while Myna runs: writing to it, and taking up the few settings that need no restart."""

import logging
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bot.errors import Refusal, UserError
from bot.settings import Settings, load_settings, starter_file
from bot.store.database import Database
from nlp.formats.files import replacing

log = logging.getLogger(__name__)

_STAFF = {"admins", "moderators", "moderator_roles"}


def refresh(settings: Settings) -> None:
    """Takes up the staff lists, the assistant, and the whole table of a platform that has a new token."""
    if not (saved := _saved(settings.config_path)):
        return
    for name, table in saved.platforms.items():
        running = settings.platforms[name]
        staff = running.model_copy(update=table.model_dump(include=_STAFF))
        settings.adopt(name, table if table.token and table.token != running.token else staff)
    settings.adopt("assistant", saved.assistant)
    settings.adopt("dashboard", settings.dashboard.model_copy(update={"enabled": saved.dashboard.enabled}))


def save(db: Database, settings: Settings, table: str, values: Mapping[str, object]) -> None:
    """Sets keys of one table. The rest of the file stays as its owner wrote it."""
    path = settings.config_path
    if not path or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refusal("config.unwritable")
    with db.lock("config", wait=True):
        if path.exists():
            load_settings(path)  # Says what is wrong with it.
        old = path.read_bytes() if path.exists() else starter_file("config.example.toml")
        text = with_values(old.decode("utf-8-sig"), table, values)
        _check_effect(text, table, values)
        with replacing(path) as file:
            Path(file.name).chmod(0o600)  # It holds secrets.
            file.write(text.encode())
    refresh(settings)


def with_values(config: str, table: str, values: Mapping[str, object]) -> str:
    import tomlkit

    document = tomlkit.parse(config)
    document.setdefault(table, {})
    document[table].update(values)
    return tomlkit.dumps(document)


def _check_effect(config: str, table: str, values: Mapping[str, object]) -> None:
    """The environment overrules the file."""
    tables = tomllib.loads(config)
    effective = getattr(Settings(**tables), table)
    wanted = type(effective).model_validate(dict(effective) | dict(values))
    for key in values:
        if getattr(effective, key) != getattr(wanted, key):
            raise Refusal("config.overruled", name=f"MYNA_{table}__{key}".upper())


def _saved(path: Path | None) -> Settings | None:
    """None while the file is missing, empty or broken, as it may be in the middle of an editor's saving."""
    with suppress(OSError):
        if path and (stat := path.stat()).st_size:
            return _load(path, (stat.st_mtime_ns, stat.st_size, stat.st_ino))
    return None


@lru_cache(maxsize=1)
def _load(path: Path, state: object) -> Settings | None:
    try:
        return load_settings(path)
    except UserError as error:
        log.error("%s\nThe settings stay as they were.", error)
        return None
