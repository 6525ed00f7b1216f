"""`myna doctor`: checks a set-up, and names the fix for each fault. It trains nothing and disturbs no running bot."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy.exc import DatabaseError

from adapters.base import Access, Chat, SetupError
from adapters.registry import HINTS, PLATFORMS
from bot.conversation.actions import Actions
from bot.conversation.team import role_to_ping
from bot.documents.sources import sources_of
from bot.errors import UserError
from bot.i18n import Catalogue
from bot.knowledge.base import open_model
from bot.knowledge.media import Media
from bot.people import split_key
from bot.settings import Settings, load_settings
from bot.store import documents, event_queue, models, peers, records, roster
from bot.store import faq as stored_faq
from bot.store.database import FILE, Database, database_trouble
from bot.store.roster import Roster
from bot.teaching import assistant
from nlp import InputError
from nlp.documents.files import File
from nlp.faq.reading import parse_faq
from nlp.faq.starter import is_starter
from nlp.formats.files import read_file

_LITTLE_ROOM = 500_000_000


class Finding(NamedTuple):
    level: Literal["ok", "note", "problem"]
    """A problem keeps something from working. A note is worth knowing."""
    subject: str
    text: str


_NO_MODEL = Finding("note", "model", "There is none yet. `myna run` trains one, and so does `myna train`.")


def examine(config: Path | None) -> Iterator[Finding]:
    try:
        settings = load_settings(config)
    except UserError as error:
        yield Finding("problem", "config", str(error))
        return
    yield from _config(settings)
    yield from _intents(settings)
    yield from _platforms(settings)
    yield from _sources(settings)
    yield from _assistant(settings)
    try:
        yield from _data(settings)
    except UserError as error:
        yield Finding("problem", "database", str(error))
    except DatabaseError as error:
        yield Finding("problem", "database", database_trouble(error))
    except OSError as error:
        yield Finding("problem", "database", f"{error.filename}: {error.strerror}. Check data_dir and its owner.")


def _config(settings: Settings) -> Iterator[Finding]:
    if not settings.config:
        yield Finding("note", "config", "There is no config.toml here, so the defaults apply. `myna init` writes one.")
    else:
        yield Finding("ok", "config", str(settings.config))
        if any(table.token for table in settings.platforms.values()) and _others_can_read(settings.config):
            yield Finding("note", "config", f"Other users can read its tokens. Run: chmod 600 {settings.config}")
    for subject, load in (
        ("locales", lambda: Catalogue(settings.locales)),
        ("actions", Actions(settings.actions, settings.conversation.action_seconds).load),
    ):
        try:
            load()
        except UserError as error:
            yield Finding("problem", subject, str(error))


def _intents(settings: Settings) -> Iterator[Finding]:
    path = settings.intents
    if not path.exists():
        has_copy = settings.database_url or (settings.data_dir / FILE).exists()
        fix = "`myna export` writes out the database's copy" if has_copy else "`myna init` writes a starter"
        level: Literal["note", "problem"] = "problem" if settings.config and not has_copy else "note"
        yield Finding(level, "intents", f"{path} does not exist. {fix}.")
        return
    try:
        faq = parse_faq(read_file(path), path.name)
    except InputError as error:
        yield Finding("problem", "intents", str(error))
        return
    yield Finding("ok", "intents", f"{len(faq.intents):,} in {path}")
    yield from (Finding("note", "intents", warning) for warning in faq.warnings)
    if is_starter(faq):
        yield Finding("note", "intents", "These are the sample answers. Edit the file, or run `myna import FILE`.")


def _platforms(settings: Settings) -> Iterator[Finding]:
    served = {name: table for name, table in settings.platforms.items() if table.token}
    for name, table in served.items():
        try:
            profile = asyncio.run(PLATFORMS[name].profile(table))
        except SetupError as error:
            yield Finding("problem", name, str(error))
            continue
        yield Finding("ok", name, f"{profile.username}: {PLATFORMS[name].how_to_reach.format(link=profile.link)}")
        if profile.deaf:
            yield Finding("note", name, HINTS[profile.deaf])
        if profile.webhook:
            hook = f"Another program has set a webhook at {profile.webhook}, which takes this bot's messages."
            fix = "Myna takes them back, but may lose some. Stop that program, or give Myna a token of its own."
            yield Finding("problem", name, f"{hook} {fix}")
        if not table.admins:
            yield Finding("note", name, "Nobody is admin. `myna init` prints a code that makes you one.")
    for name in () if served else PLATFORMS:
        how = PLATFORMS[name].where_tokens_are
        yield Finding("note", name, f'There is no token. {how} Put it under [{name}], as token = "...".')


def _sources(settings: Settings) -> Iterator[Finding]:
    """One page of each is enough to show that it can be read."""
    for source in sources_of(settings):
        try:
            if not any(isinstance(file, File) for file in source.files()):
                raise InputError(f"{source.name} has no page that Myna can read.")
        except InputError as error:
            yield Finding("problem", "documents", f"{error} Check sources under [documents].")
        else:
            yield Finding("ok", "documents", f"{source.name} can be read")


def _indexed(db: Database, settings: Settings) -> Iterator[Finding]:
    with db.read() as connection:
        states = documents.states(connection)
    for source in sources_of(settings):
        if (state := states.get(source.key)) and (cause := state.error or next(iter(state.skipped.values()), "")):
            fix = "/documents tells the rest, and /documents update reads it again."
            yield Finding("note", "documents", f"{source.name} was not read whole the last time. {cause} {fix}")


def _assistant(settings: Settings) -> Iterator[Finding]:
    """Only a real request shows that the key and the model are right. It holds nothing of the FAQ."""
    if not settings.assistant.url:
        return
    try:
        assistant.ask(settings.assistant, "Reply with the word OK.", lambda _: None)
    except UserError as error:
        yield Finding("problem", "assistant", str(error))
    else:
        yield Finding("ok", "assistant", f"{settings.assistant.model or 'It'} answers")


def _data(settings: Settings) -> Iterator[Finding]:
    file = settings.data_dir / FILE
    if not settings.database_url and not file.exists():
        parent = next(folder for folder in file.parents if folder.exists())
        if not parent.is_dir() or not os.access(parent, os.W_OK):
            raise UserError(f"Cannot write to {parent}. Set data_dir to a folder that this user may write to.")
        yield Finding("ok", "database", f"The first start makes {file}.")
        yield _NO_MODEL
        return
    with closing(Database.of(settings)) as db:
        yield from _postgresql(db, settings) if db.shared else _sqlite(db)
        with db.write() as connection:
            records.WRITE_PROBE.put(connection, True)  # Fails where a real write would.
            waiting = event_queue.count(connection)
            team, intents = roster.load(connection), stored_faq.load(connection).version.intents.values()
        if waiting:
            yield Finding("note", "database", f"Messages that wait for an answer: {waiting:,}.")
        yield from (Finding("problem", "media", text) for text in Media(db, settings.intents).problems(intents))
        yield from _indexed(db, settings)
        yield from _model(db, settings)
    for name, table in settings.platforms.items():
        # A token that does not work has been reported above.
        with suppress(SetupError):
            yield from _rights(settings, name, team) if table.token else ()


def _rights(settings: Settings, platform: str, team: Roster) -> Iterator[Finding]:
    """Whether the bot can still do its work in the moderators' chat, and where it listens."""

    def access(chat: Chat, role: str = "") -> Access:
        ask = PLATFORMS[platform].access
        return (ask and asyncio.run(ask(settings.platforms[platform], chat, role))) or Access()

    if chat := team.moderators_chats.get(platform):
        role = role_to_ping(settings, platform)
        may, where = access(chat, role), f"the moderators' chat ({chat.title or chat.id})"
        if not (may.read and may.write):
            fix = "Let it view and send messages there, or send /mod here in another chat."
            yield Finding("problem", platform, f"The bot cannot write in {where}, so the admins get its news. {fix}")
        elif role and not may.ping:
            fix = "Allow anyone to mention that role, or give the bot the Mention Everyone permission there."
            yield Finding("problem", platform, f"ping_moderators is on, but role {role} cannot be pinged. {fix}")
        if may.write and not may.attach:
            yield Finding("note", platform, f"The bot may not attach files in {where}, so no pictures get there.")
    elif role_to_ping(settings, platform):
        fix = "Send /mod here in the moderators' channel."
        yield Finding("note", platform, f"ping_moderators is on, but there is no chat to ping them in. {fix}")
    for place, mode in team.listening.items():
        where, number, _ = split_key(place)
        if where == platform and mode != "off" and (community := team.communities.get(number)):
            may = access(Chat(number, community))
            if not may.read or (mode == "on" and not may.write):
                lack, fix = "write in" if may.read else "see", "Give it that right, or send /listen off for it."
                yield Finding("problem", platform, f"The bot listens in {number}, but may not {lack} it. {fix}")


def _sqlite(db: Database) -> Iterator[Finding]:
    path = db.path
    if not db.is_sound():
        raise UserError(f"{path} is damaged. Bring back a backup with `myna restore FILE --replace`.")
    yield Finding("ok", "database", f"{path}, {path.stat().st_size / 1e6:,.1f} MB")
    if (free := shutil.disk_usage(path).free) < _LITTLE_ROOM:
        yield Finding("note", "database", f"Its disk has only {free / 1e6:,.0f} MB left. Make room.")
    if _others_can_read(path) and path.parent.stat().st_mode & 0o011:
        yield Finding("note", "database", f"Other users can read members' messages. Run: chmod 700 {path.parent}")


def _postgresql(db: Database, settings: Settings) -> Iterator[Finding]:
    with db.read() as connection:
        processes, version = peers.serving(connection), connection.dialect.server_version_info or (0,)
    yield Finding("ok", "database", f"PostgreSQL {version[0]}; processes serving: {processes}")
    for name, table in settings.platforms.items():
        if processes > 1 and table.token and (problem := PLATFORMS[name].cluster_problem(table)):
            yield Finding("problem", name, problem)
    if (old := settings.data_dir / FILE).exists():
        yield Finding("note", "database", f"{old} is not in use. `myna move` brings its data to PostgreSQL.")


def _model(db: Database, settings: Settings) -> Iterator[Finding]:
    with db.read() as connection:
        versions = models.servable(connection)
    if not versions:
        yield _NO_MODEL
        return
    try:
        model = open_model(db.engine, settings.model, versions[0].id)
    except InputError as error:
        yield Finding("problem", "model", f"Version {versions[0].id}: {error}")
    else:
        yield Finding("ok", "model", f"Version {model.version}, which knows {len(model.classifier.tags):,} intents")


def _others_can_read(path: Path) -> bool:
    return os.name == "posix" and bool(path.stat().st_mode & 0o044)
