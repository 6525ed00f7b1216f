"""Keeps a spreadsheet program from running a text as a formula."""

import re

# Where lists are separated by semicolons, Excel also starts a new cell after each one in a comma-separated file.
_START = r"(?:^|(?<=;))"
_FORMULA = r"""(?=['"\s]*+[=+\-@＝＋－＠])"""
_UNGUARDED = re.compile(rf"{_START}{_FORMULA}")
_LOOKS_GUARDED = re.compile(rf"{_START}(?='){_FORMULA}")
_GUARD = re.compile(rf"{_START}'{_FORMULA}")


def guard(text: str, *, typed: bool = False) -> str:
    """With an apostrophe before what could be a formula. A cell `typed` as text needs one only to survive `unguard`."""
    return (_LOOKS_GUARDED if typed else _UNGUARDED).sub("'", text)


def unguard(text: str) -> str:
    return _GUARD.sub("", text) if "'" in text else text
