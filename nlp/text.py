"""When two texts count as the same."""

import re
import unicodedata
from functools import lru_cache

# Unicode files these under punctuation, but they tell "C#" from "C", "50%" from "50" and "1.5" from "15".
_MEANINGFUL_PUNCTUATION = r"(?<=\w)#|(?<=\d)%|(?<=\d)[.,:/-](?=\d)"
_NOT_A_LETTER = re.compile(rf"(?=[^\w ]|[_ʼ])(?:(?P<meaningful>{_MEANINGFUL_PUNCTUATION})|.)", re.DOTALL)
_APOSTROPHES = "'’ʼ`"
_EMOJI_STYLES = "\ufe0e\ufe0f"


def normalise(text: str) -> str:
    """The key under which texts are the same, whatever their case, width, spacing and punctuation. It may be empty."""
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(unicodedata.normalize("NFC", _NOT_A_LETTER.sub(_replacement, text)).split())


def _replacement(match: re.Match[str]) -> str:
    return match["meaningful"] or _plain(match[0])


@lru_cache(maxsize=4096)
def _plain(char: str) -> str:
    category = unicodedata.category(char)
    if char in _APOSTROPHES or char in _EMOJI_STYLES or category in ("Cf", "Cs"):
        return ""
    return " " if category[0] in "PZ" or category == "Cc" or char == "~" else char
