"""What the classifier says about one message."""

from dataclasses import dataclass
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
