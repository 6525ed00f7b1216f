"""When two texts count as the same."""

import re
import unicodedata

# Unicode files these under punctuation, but they tell "C#" from "C", "50%" from "50" and "1.5" from "15".
_MEANINGFUL_PUNCTUATION = re.compile(r"(?<=\w)#|(?<=\d)%|(?<=\d)[.,:/-](?=\d)")
_APOSTROPHES = "'’ʼ`"
_EMOJI_STYLES = "\ufe0e\ufe0f"


def normalise(text: str) -> str:
    """The key under which texts are the same, whatever their case, width, spacing and punctuation. It may be empty."""
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    meaningful = {match.start() for match in _MEANINGFUL_PUNCTUATION.finditer(text)}
    kept = []
    for place, char in enumerate(text):
        category = unicodedata.category(char)
        if char in _APOSTROPHES or char in _EMOJI_STYLES or category in ("Cf", "Cs"):
            continue
        separates = category[0] in "PZ" or category == "Cc" or char == "~"
        kept.append(" " if separates and place not in meaningful else char)
    return " ".join("".join(kept).split())
