"""`myna init`: from nothing to a config, an FAQ and a bot that answers."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from adapters.base import Profile, SetupError
from adapters.settings import DiscordSettings, PlatformSettings, TelegramSettings
from bot.settings import Settings, load_settings
from bot.starter import starter_file

WHERE_TOKENS_ARE = {
    "telegram": "Open https://t.me/BotFather, send /newbot and choose a name. It answers with a token.",
    "discord": "Open https://discord.com/developers/applications, press New Application, then Bot, then Reset Token.",
}
HOW_TO_REACH = {
    "telegram": 'open {link}, press Start and write "hello"',
    "discord": 'add it to your server with {link} and mention it there with "hello"',
}
_WHERE_IDS_ARE = {
    "telegram": "Once the bot runs, it tells you your id when you send it /id.",
    "discord": "Turn on Settings > Advanced > Developer Mode, then right-click your name and choose Copy User ID.",
}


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
                text = _with(text, platform, "admins", [int(admin) for admin in chosen.admins])
    _write_new(config, text.encode(), 0o600, terminal)
    configured = load_settings(config)
    _write_new(configured.intents, starter_file("intents.json"), 0o666, terminal)
    _write_new(
        configured.intents.with_name("intents.schema.json"), starter_file("intents.schema.json"), 0o666, terminal
    )
    terminal.say("\nNext:")
    for number, step in enumerate(_steps(config, configured, links), 1):
        terminal.say(f"{number}. {step}")


def profile_of(settings: PlatformSettings) -> Profile:
    """Asks the platform whose token this is. Raises SetupError."""
    if isinstance(settings, TelegramSettings):
        from adapters.telegram import adapter as telegram

        return asyncio.run(telegram.profile(settings))
    from adapters.discord import adapter as discord

    assert isinstance(settings, DiscordSettings)
    return asyncio.run(discord.profile(settings))


def _interview(platform: str, settings: PlatformSettings, terminal: Terminal) -> tuple[PlatformSettings, str] | None:
    """The settings with a token that works, and the bot's link. None if the platform is skipped."""
    name = platform.title()
    terminal.say(f"\n{name}\n{WHERE_TOKENS_ARE[platform]}")
    while True:
        question = "Paste the token (it is not shown), or press Enter to skip"
        if not (chosen := _ask_for("token", question, settings, terminal)):
            return None
        try:
            profile = profile_of(chosen)
            break
        except SetupError as error:
            terminal.say(str(error))
    terminal.say(f"That is {profile.username}. Its admins can teach and retrain it. {_WHERE_IDS_ARE[platform]}")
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
        places = "".join(f"\n   {name.title()}: {how}" for name, how in WHERE_TOKENS_ARE.items())
        steps.append(f"Get a token, and put it in {config} under [telegram] or [discord].{places}")
    if not links:
        steps.append(f"Run `myna doctor`{where}. It checks the token and gives the bot's link, or Discord invite link.")
    steps.append(f"Run `myna run`{where}. The first start downloads a language model and trains.")
    steps += [f"On {name.title()}, {HOW_TO_REACH[name].format(link=link)}." for name, link in links.items()]
    if not served or not all(table.admins for table in served.values()):
        steps.append(f"Send the bot /id. Put that number in {config}, as admins = [12345], and start it again.")
    steps.append(f"Put your own answers in {settings.intents.name}, or bring them along with `myna import FILE`.")
    return steps
