"""Takes out of a chat message what says nothing of its intent."""

import re

MAX_CHARACTERS = 1000

_ADDRESSES = re.compile(r"https?://\S+|www\.\S+|<[@#][!&]?\d+>")


def tidy(text: str) -> str:
    text = text.strip()[:MAX_CHARACTERS].encode(errors="ignore").decode()
    return " ".join(_ADDRESSES.sub(" ", text).lower().split())
