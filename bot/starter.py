"""The starter FAQ, its schema and the example config, as the package carries them."""

from importlib.resources import files
from typing import Literal


def starter_file(name: Literal["intents.json", "intents.schema.json", "config.example.toml"]) -> bytes:
    return files("myna_starter").joinpath(name).read_bytes()
