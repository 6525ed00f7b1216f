"""Settings, from a TOML file and the environment."""

import difflib
import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from adapters.registry import PLATFORMS
from adapters.settings import PlatformSettings
from bot.errors import UserError
from nlp.settings import ModelSettings

DEFAULT_CONFIG = Path("config.toml")


class ConversationSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    context_minutes: float = Field(10, gt=0)
    cooldown_minutes: float = Field(10, ge=0)
    human_minutes: float = Field(60, gt=0)
    ping_moderators: bool = False
    action_seconds: float = Field(10, gt=0)
    typing_seconds: float = Field(3, ge=0, le=20)
    """How long a message that is not clear by itself waits for the next."""


class AssistantSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: str = ""
    """Of an OpenAI-compatible server. Empty means that the FAQ is sent nowhere."""
    model: str = ""
    api_key: SecretStr = SecretStr("")
    seconds: float = Field(default=180, gt=0)
    """For one intent's drafts."""

    @field_validator("url")
    @classmethod
    def _is_an_api(cls, url: str) -> str:
        url = url.strip().rstrip("/").removesuffix("/chat/completions")
        parts = re.fullmatch(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?(/[^\s?#]*)?", url)
        if url and not parts:
            raise ValueError("this must look like http://127.0.0.1:11434/v1, and a key belongs in api_key")
        return f"{url}/v1" if parts and not parts[1] else url

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[ -~]*", text := key.get_secret_value().strip()):
            raise ValueError("this has a character that no key has, so copy it again")
        return SecretStr(text)


class DashboardSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    enabled: bool = False
    """Whether `myna run` serves it too."""
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8080, ge=0, le=65535)
    """0 takes any free port."""
    public_url: str = ""
    """Where moderators' browsers reach it."""
    api_key: SecretStr = SecretStr("")
    """Empty turns the API off."""

    @field_validator("public_url")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        url = url.strip().rstrip("/").lower()
        if url and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", url, re.ASCII):
            raise ValueError("this must look like https://myna.example.org, with no path after the name")
        return url


class MonitoringSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    port: int = Field(0, ge=0, le=65535)
    """Of /healthz and /metrics. 0 means that they are not served."""
    host: str = "127.0.0.1"


class DocumentSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    sources: tuple[str, ...] = ()
    """Folders, files and web addresses."""
    base_url: str = ""
    """Where the folders' pages are published."""

    @field_validator("sources", mode="before")
    @classmethod
    def _listed(cls, sources: object) -> object:
        """An empty name would stand for the config's whole folder."""
        listed = [sources] if isinstance(sources, str) else sources
        if not isinstance(listed, list | tuple) or not all(isinstance(source, str) for source in listed):
            raise ValueError('this must be a list of folders, files and addresses, as in ["docs"]')
        return [source.strip() for source in listed if source.strip()]

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        if (url := url.strip()) and not re.fullmatch(r"https?://[^\s/@?#<>]+(/[^\s?#<>]*)?", url):
            raise ValueError("this must look like https://example.org/docs")
        return url


class GeneratorSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    enabled: bool = False
    """Private messages that no intent fits get a generated reply."""


def platform_tables() -> dict[str, Any]:
    """A field of the settings for each platform in the registry."""
    return {name: (platform.settings, platform.settings()) for name, platform in PLATFORMS.items()}


if TYPE_CHECKING:
    _PlatformTables = BaseSettings
else:
    _PlatformTables = create_model("PlatformTables", __base__=BaseSettings, **platform_tables())


class Settings(_PlatformTables):
    model_config = SettingsConfigDict(env_prefix="MYNA_", env_nested_delimiter="__", frozen=True, extra="forbid")

    intents: Path = Path("intents.json")
    data_dir: Path = Path("data")
    database_url: SecretStr = SecretStr("")
    locales: Path = Path("locales")
    actions: Path | None = None
    keep_days: float = Field(90, gt=0)
    model: ModelSettings = ModelSettings()
    conversation: ConversationSettings = ConversationSettings()
    documents: DocumentSettings = DocumentSettings()
    assistant: AssistantSettings = AssistantSettings()
    generator: GeneratorSettings = GeneratorSettings()
    dashboard: DashboardSettings = DashboardSettings()
    monitoring: MonitoringSettings = MonitoringSettings()

    _config: Path | None = PrivateAttr(None)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @model_validator(mode="after")
    def _members_need_communities(self) -> Self:
        for name, platform in self.platforms.items():
            if platform.direct_messages == "members" and not platform.communities:
                raise ValueError(f'{name}.direct_messages = "members" needs a list in {name}.communities')
        return self

    @property
    def config(self) -> Path | None:
        """The file that these settings came from, if any."""
        return self._config if self._config and self._config.exists() else None

    @property
    def config_path(self) -> Path | None:
        """Where that file is, or would be."""
        return self._config

    def adopt(self, name: str, table: BaseModel) -> None:
        """Puts a newly saved table in force for everything that holds these settings. For `bot.config_file` alone."""
        vars(self)[name] = table

    @property
    def platforms(self) -> dict[str, PlatformSettings]:
        return {name: getattr(self, name) for name in PLATFORMS}


def load_settings(config: Path | None) -> Settings:
    """From `config`, else ./config.toml, else defaults, with paths made absolute from the file's folder."""
    path = config or DEFAULT_CONFIG
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")) if config or path.exists() else {}
        settings = Settings(**table)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. `myna init` writes a starter config.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f'{path} is not valid TOML: {error}. Text goes in quotes, as in token = "...".') from None
    except SettingsError as error:
        raise UserError(f"A MYNA_ environment variable is wrong: {error}. Write a list as [1, 2].") from None
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {_explain(detail)}" for detail in error.errors())) from None
    settings._config = path.absolute()
    return _rooted(settings, path.absolute().parent)


def _rooted(settings: Settings, folder: Path) -> Settings:
    update: dict[str, Any] = {name: folder / value.expanduser() for name, value in settings if isinstance(value, Path)}
    encoder = folder / Path(settings.model.encoder).expanduser()
    if encoder.is_dir():
        update["model"] = settings.model.model_copy(update={"encoder": str(encoder)})
    return settings.model_copy(update=update)


def _explain(detail: ErrorDetails) -> str:
    """Never quotes the value, which may be a token."""
    key = ".".join(part for part in detail["loc"] if isinstance(part, str))
    if detail["type"] != "extra_forbidden":
        message = detail["msg"].removeprefix("Value error, ")
        return f"{key}: {message}" if key else message
    nearest = difflib.get_close_matches(key.lower(), _keys(Settings), n=1, cutoff=0)[0]
    return f"there is no setting {key}. Did you mean {nearest}?"


def _keys(table: type[BaseModel]) -> list[str]:
    keys = list(table.model_fields)
    for name, field in table.model_fields.items():
        if isinstance(field.default, BaseModel):
            keys += [f"{name}.{key}" for key in _keys(type(field.default))]
    return keys


def starter_file(name: Literal["intents.json", "intents.schema.json", "config.example.toml"]) -> bytes:
    """The starter FAQ, its schema or the example config, as the package carries it."""
    return files("myna_starter").joinpath(name).read_bytes()
