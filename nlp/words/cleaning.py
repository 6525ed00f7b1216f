"""Leaves of a text only its words."""

import html
import re

from nlp.text import normalise

# What only looks like a tag stays, as in "x<y and y>z".
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>=]*=[^<>]*|\s*/?)>|<!--[^<>]*-->", re.IGNORECASE)
# Unicode counts these as symbols, so `normalise` keeps them.
_SIGNS = str.maketrans(dict.fromkeys("$+<=>^|", " "))


def clean(text: str) -> str:
    """In lower case, without HTML, and with a space for punctuation: `him/her` is two words, `don't` and `1.5` one."""
    return " ".join(normalise(html.unescape(_TAG.sub(" ", text))).translate(_SIGNS).split())
