"""What a model learns from."""

from typing import NamedTuple

OFF_TOPIC = "oos"
"""The tag of a message that no intent should answer."""


class Example(NamedTuple):
    text: str
    tag: str
