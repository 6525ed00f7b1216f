"""What the classifier says about one message."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Decision = Literal["answer", "suggest", "unknown"]


@dataclass(frozen=True)
class Guess:
    tag: str
    """The best real intent, however unlikely. Never the off-topic tag."""
    confidence: float
    """From 0 to 1."""
    decision: Decision
    certain: bool
    """Sure enough to answer a message that was only overheard."""
    ranking: tuple[tuple[str, float], ...]
    """Up to five intents with scores from 0 to 1, best first."""
    margin: float
    """The best score's lead over the second."""
    also: tuple[str, ...] = ()
    """With an answer: the intent of a second question that the message clearly asks."""
    doubted: bool = False
    """The message has the intent's words, but only remarks on it or seems to ask for something else."""
    clues: Mapping[str, float] = field(default_factory=dict, compare=False)
    """What the confidence was computed from."""
