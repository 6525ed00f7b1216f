"""The `[dashboard]` table of the config file."""

import re

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator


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
