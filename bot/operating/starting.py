"""`myna init`: from nothing to a config, an FAQ and a bot that answers."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from sqlalchemy.exc import DatabaseError

from adapters.base import SetupError
from adapters.registry import PLATFORMS
from adapters.settings import PlatformSettings
from bot import admin_codes, config_file
from bot.errors import UserError
from bot.settings import Settings, load_settings, starter_file
from bot.store.database import Database
from bot.store.records import ADMIN_CODE_HOURS


@dataclass(frozen=True)
class Terminal:
    say: Callable[[str], None]
    ask: Callable[[str], str] | None
    """Asks for a secret. None where nobody is there to answer."""


def initialise(config: Path, terminal: Terminal) -> None:
    """Writes the files that are missing, and says what to do next."""
    config.parent.mkdir(parents=True, exist_ok=True)
    text, links = starter_file("config.example.toml").decode(), {}
    if terminal.ask and not config.exists():
        for platform, settings in Settings().platforms.items():
            if answer := _interview(platform, settings, terminal):
                token, links[platform] = answer
                text = config_file.with_values(text, platform, {"token": token})
    _write_new(config, text.encode(), 0o600, terminal)
    configured = load_settings(config)
    _write_new(configured.intents, starter_file("intents.json"), 0o666, terminal)
    _write_new(
        configured.intents.with_name("intents.schema.json"), starter_file("intents.schema.json"), 0o666, terminal
    )
    steps = _steps(config, configured, links)
    terminal.say("\nNext:")
    for number, step in enumerate(steps, 1):
        terminal.say(f"{number}. {step}")


def _interview(platform: str, settings: PlatformSettings, terminal: Terminal) -> tuple[str, str] | None:
    """A token that works, and the bot's link. None if the platform is skipped."""
    assert terminal.ask
    terminal.say(f"\n{platform.title()}\n{PLATFORMS[platform].where_tokens_are}")
    question = "Paste the token (it is not shown), or press Enter to skip"
    while token := terminal.ask(question).strip().strip("\"'"):
        try:
            chosen = type(settings).model_validate(dict(settings) | {"token": token})
            profile = asyncio.run(PLATFORMS[platform].profile(chosen))
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            terminal.say(f"{reason[0].upper()}{reason[1:]}.")
        except SetupError as error:
            terminal.say(str(error))
        else:
            terminal.say(f"That is {profile.username}.")
            return token, profile.link
    return None


def _write_new(path: Path, data: bytes, mode: int, terminal: Terminal) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode, exist_ok=False)
    except FileExistsError:
        terminal.say(f"{path} exists, and is left as it is.")
    else:
        path.write_bytes(data)
        terminal.say(f"Wrote {path}.")


def _steps(config: Path, settings: Settings, links: dict[str, str]) -> list[str]:
    served = {name: table for name, table in settings.platforms.items() if table.token}
    where = "" if config.parent.resolve() == Path.cwd() else f" in {config.parent}"
    if not served:
        places = "".join(f"\n   {name.title()}: {each.where_tokens_are}" for name, each in PLATFORMS.items())
        return [
            f"Get a token.{places}",
            f"Run `myna run`{where}. The first start downloads a language model and trains.",
            "Open the link that it prints. That page takes the token, gives the invite link and makes you admin.",
        ]
    steps = [] if links else [f"Run `myna doctor`{where}. It checks the token and gives the link to the bot."]
    steps.append(f"Run `myna run`{where}. The first start downloads a language model and trains.")
    steps += [f"On {name.title()}, {PLATFORMS[name].how_to_reach.format(link=link)}." for name, link in links.items()]
    steps += [_admin_step(settings, name, links.get(name)) for name, table in served.items() if not table.admins]
    steps.append(f"Put your own answers in {settings.intents.name}, or bring them along with `myna import FILE`.")
    return steps


def _admin_step(settings: Settings, platform: str, link: str | None) -> str:
    try:
        with closing(Database.of(settings)) as db:
            code = admin_codes.issue(db, platform)
    except (UserError, DatabaseError, OSError):  # The database may not be up yet.
        return f"Once the bot runs, run `myna init` again for a code that makes you its admin on {platform.title()}."
    how = f"send it {code} in a private message"
    if link and (start := PLATFORMS[platform].start_link):
        how = f"open {start.format(link=link, code=code)} and press Start, or {how}"
    return (
        f"To become its admin on {platform.title()}, {how}\n"
        f"   This works once, within {ADMIN_CODE_HOURS} hours. After that, `myna init` prints a new code."
    )
