"""`myna init`: from nothing to a config, an FAQ and a bot that answers."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from adapters.base import SetupError
from adapters.registry import PLATFORMS
from adapters.settings import PlatformSettings
from bot.settings import Settings, load_settings, starter_file


@dataclass(frozen=True)
class Terminal:
    say: Callable[[str], None]
    ask: Callable[[str, bool], str] | None
    """Takes a question, and whether its answer is a secret. None where nobody is there to answer."""


def initialise(config: Path, terminal: Terminal) -> None:
    """Writes the files that are missing, and says what to do next."""
    config.parent.mkdir(parents=True, exist_ok=True)
    text, links = starter_file("config.example.toml").decode(), {}
    if terminal.ask and not config.exists():
        for platform, settings in Settings().platforms.items():
            if answer := _interview(platform, settings, terminal):
                chosen, links[platform] = answer
                text = _with(text, platform, "token", chosen.token.get_secret_value())
                text = _with(text, platform, "admins", list(chosen.admins))
    _write_new(config, text.encode(), 0o600, terminal)
    configured = load_settings(config)
    _write_new(configured.intents, starter_file("intents.json"), 0o666, terminal)
    _write_new(
        configured.intents.with_name("intents.schema.json"), starter_file("intents.schema.json"), 0o666, terminal
    )
    terminal.say("\nNext:")
    for number, step in enumerate(_steps(config, configured, links), 1):
        terminal.say(f"{number}. {step}")


def _interview(platform: str, settings: PlatformSettings, terminal: Terminal) -> tuple[PlatformSettings, str] | None:
    """The settings with a token that works, and the bot's link. None if the platform is skipped."""
    name = platform.title()
    terminal.say(f"\n{name}\n{PLATFORMS[platform].where_tokens_are}")
    while True:
        question = "Paste the token (it is not shown), or press Enter to skip"
        if not (chosen := _ask_for("token", question, settings, terminal)):
            return None
        try:
            profile = asyncio.run(PLATFORMS[platform].profile(chosen))
            break
        except SetupError as error:
            terminal.say(str(error))
    terminal.say(
        f"That is {profile.username}. Its admins can teach and retrain it. {PLATFORMS[platform].where_ids_are}"
    )
    question = f"Your {name} user id, or Enter to add it later"
    return _ask_for("admins", question, chosen, terminal) or chosen, profile.link


def _ask_for(key: str, question: str, settings: PlatformSettings, terminal: Terminal) -> PlatformSettings | None:
    assert terminal.ask
    while answer := terminal.ask(question, key == "token").strip().strip("\"'"):
        try:
            return type(settings).model_validate(dict(settings) | {key: answer})
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            terminal.say(f"{reason[0].upper()}{reason[1:]}.")
    return None


def _with(config: str, table: str, key: str, value: object) -> str:
    """Fills in an empty setting of the example config."""
    empty = re.compile(rf'^(\[{table}\].*?^{key} = )(?:""|\[\])', re.DOTALL | re.MULTILINE)
    return empty.sub(lambda match: match[1] + json.dumps(value), config, 1)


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
    steps = []
    if not served:
        places = "".join(f"\n   {name.title()}: {each.where_tokens_are}" for name, each in PLATFORMS.items())
        tables = " or ".join(f"[{name}]" for name in PLATFORMS)
        steps.append(f"Get a token, and put it in {config} under {tables}.{places}")
    if not links:
        steps.append(f"Run `myna doctor`{where}. It checks the token and gives the bot's link, or its invite link.")
    steps.append(f"Run `myna run`{where}. The first start downloads a language model and trains.")
    steps += [f"On {name.title()}, {PLATFORMS[name].how_to_reach.format(link=link)}." for name, link in links.items()]
    if not served or not all(table.admins for table in served.values()):
        steps.append(f"Send the bot /id. Put that number in {config}, as admins = [12345], and start it again.")
    steps.append(f"Put your own answers in {settings.intents.name}, or bring them along with `myna import FILE`.")
    return steps
