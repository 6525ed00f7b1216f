"""The `[telegram]` and `[discord]` tables of the config file."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, model_validator

DISCORD_API = "https://discord.com/api/v10"


def _ids(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else str(value).replace(",", " ").split()
    ids = [str(item).strip() for item in items]
    for item in ids:
        if not re.fullmatch(r"-?[0-9]+", item):
            raise ValueError(f'"{item}" is not an id. Ids are numbers, not names: send /id to the bot to see yours')
    return tuple(str(int(item)) for item in ids)


def _token(value: SecretStr) -> SecretStr:
    token = value.get_secret_value().strip()
    if not re.fullmatch(r"[\w:.=+-]*", token, re.ASCII):
        raise ValueError("this has a space or another character that no token has. Copy the token again, on its own")
    return SecretStr(token)


def _address(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        if not re.match(rf"(?:{'|'.join(schemes)})://[^\s/]", url):
            raise ValueError(f"this must be an address that starts with {schemes[0]}://")
        return url

    return AfterValidator(check)


Ids = Annotated[tuple[str, ...], BeforeValidator(_ids)]
HttpAddress = Annotated[str, _address("https", "http")]


class PlatformSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    token: Annotated[SecretStr, AfterValidator(_token)] = SecretStr("")
    admins: Ids = ()
    moderators: Ids = ()
    train_on_messages: bool = False
    match_labels: Literal["meaning", "exact"] = "meaning"
    """Whether a label on a message from here also counts for other wordings, until a model has learned it."""
    communities: Ids = ()
    """The groups or servers that may use the bot. Empty means any."""
    direct_messages: Literal["anyone", "members", "off"] = "anyone"
    max_messages_per_second: float = Field(default=30, ge=0)
    """0 turns all pacing off."""


class TelegramSettings(PlatformSettings):
    api_url: HttpAddress = "https://api.telegram.org"
    webhook_url: Literal[""] | HttpAddress = ""
    """Where Telegram posts updates. Empty means that the bot polls for them."""
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(default=8081, ge=1, le=65535)
    webhook_secret: SecretStr = SecretStr("")

    @model_validator(mode="after")
    def _webhook_has_a_secret(self) -> Self:
        if self.webhook_url and not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", self.webhook_secret.get_secret_value()):
            raise ValueError("webhook_url needs a webhook_secret of up to 256 letters, digits, _ and -")
        return self


class DiscordSettings(PlatformSettings):
    moderator_roles: Ids = ()
    api_url: HttpAddress = DISCORD_API
    gateway_url: Annotated[str, _address("wss", "ws")] = "wss://gateway.discord.gg/"
    max_messages_per_second: float = Field(default=50, ge=0)
    shard_count: int = Field(default=1, ge=1)
    shards: tuple[int, ...] = ()
    """The shards that this process connects, counted from 0. Empty means all of them."""

    @model_validator(mode="before")
    @classmethod
    def _a_proxy_does_its_own_pacing(cls, table: object) -> object:
        if isinstance(table, dict) and str(table.get("api_url", DISCORD_API)).rstrip("/") != DISCORD_API:
            return {"max_messages_per_second": 0} | table
        return table

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        if not all(0 <= shard < self.shard_count for shard in self.shards):
            raise ValueError(f"with shard_count = {self.shard_count}, shards go from 0 to {self.shard_count - 1}")
        return self
