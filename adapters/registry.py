"""Every platform that Myna can serve, and how each differs. A platform's library is imported only once it is used."""

import re
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from adapters.base import Access, Adapter, Chat, Hint, Profile
from adapters.settings import DiscordSettings, PlatformSettings, TelegramSettings


@dataclass(frozen=True, kw_only=True)
class Platform:
    """The functions that take settings are given this platform's own table."""

    settings: type[PlatformSettings]
    adapter: Callable[[Any], Adapter]
    profile: Callable[[Any], Coroutine[Any, Any, Profile]]
    """Asks the platform whose token this is. Raises SetupError."""
    access: Callable[[Any, Chat, str], Coroutine[Any, Any, Access | None]] | None = None
    """Asks what the bot may do in a chat, and whether it can ping a role there. Raises SetupError."""

    preview: Callable[[str], list[str]] | None = None
    """Each message that it would show for an answer in Markdown, as HTML that is safe to put in a page."""

    # Ids are opaque texts everywhere else.
    user_id: Callable[[str], str | None]
    """The id in what someone typed to name a person, if that is one."""
    channel_id: Callable[[str], str | None] = lambda text: text
    channel_mention: str = "{id}"

    # Abilities.
    moderator_roles: Callable[[Any], Sequence[str]] = lambda settings: ()
    """The server roles that make someone a moderator. A hand-over may ping the first."""
    ephemeral_replies: bool = False
    """A private reply to a group's command is shown in the group, and not in a private chat."""
    scarce_group_replies: bool = False
    """A whole group gets so few replies a minute that one member could use them up."""
    cluster_problem: Callable[[Any], str] = lambda settings: ""
    """What keeps several processes from serving with these settings."""

    # Terms.
    consent_allows_training: bool = False
    """A member who agrees lets their own words train the model."""

    # What `myna init` and `myna doctor` tell the operator.
    where_tokens_are: str
    how_to_reach: str
    """With a {link}."""
    token_page: str = ""
    start_link: str = ""
    """Opens the bot's chat at {link} and sends it a {code}, where the platform has such links."""


HINTS: dict[Hint, str] = {
    "privacy_mode": "Privacy mode is on, so in groups the bot gets only /ask and replies, not @mentions or /listen. "
    "For those, send /setprivacy to @BotFather, choose Disable, and add the bot to the group again.",
    "content_intent": "The Message Content Intent is off, so in servers the bot reads only commands, forms and "
    "messages that mention it. It cannot /listen, or read a reply to a slash command's answer or a mention of its "
    "role. For those, turn it on in the developer portal, under Bot, and restart Myna.",
}


def _late(module: str, name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(module), name)(*arguments)


def _numeric_user(text: str) -> str | None:
    match = re.fullmatch(r"(?:<@!?)?([0-9]{1,20})>?", text)
    return str(int(match[1])) if match else None


def _discord_channel(text: str) -> str | None:
    match = re.fullmatch(r"<#(\d{1,20})>|(?:https://\S+/channels/\d+/)?(\d{1,20})", text, re.IGNORECASE)
    return match[1] or match[2] if match else None


def _one_poller(settings: TelegramSettings) -> str:
    return "" if settings.webhook_url else "Only one process may poll. Set webhook_url under [telegram]."


PLATFORMS: dict[str, Platform] = {
    "telegram": Platform(
        settings=TelegramSettings,
        adapter=_late("adapters.telegram.adapter", "TelegramAdapter"),
        profile=_late("adapters.telegram.adapter", "profile"),
        access=_late("adapters.telegram.adapter", "access"),
        preview=_late("adapters.telegram.rendering", "preview"),
        user_id=_numeric_user,
        scarce_group_replies=True,  # 20 a minute.
        cluster_problem=_one_poller,
        consent_allows_training=True,
        where_tokens_are="Open https://t.me/BotFather, send /newbot and choose a name. It answers with a token.",
        token_page="https://t.me/BotFather",
        start_link="{link}?start={code}",
        how_to_reach='open {link}, press Start and write "hello"',
    ),
    "discord": Platform(
        settings=DiscordSettings,
        adapter=_late("adapters.discord.adapter", "DiscordAdapter"),
        profile=_late("adapters.discord.adapter", "profile"),
        access=_late("adapters.discord.adapter", "access"),
        preview=_late("adapters.discord.rendering", "preview"),
        user_id=_numeric_user,
        channel_id=_discord_channel,
        channel_mention="<#{id}>",
        moderator_roles=lambda settings: settings.moderator_roles,
        ephemeral_replies=True,
        consent_allows_training=False,  # Its terms make no exception for consent.
        where_tokens_are="Open https://discord.com/developers/applications, press New Application, then Bot, "
        "then Reset Token.",
        token_page="https://discord.com/developers/applications",
        how_to_reach='add it to your server with {link} and mention it there with "hello"',
    ),
}
"""By the name that a platform has in events, in the config file and in the database."""
