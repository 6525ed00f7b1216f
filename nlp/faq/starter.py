"""Tells the starter FAQ from one that its owner has edited.

In a clone the packaged file is the one that gets edited, so there is no original to compare with. The file carries
its own fingerprint instead. After changing the starter for a release, run `python -m nlp.faq.starter intents.json`.
"""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

from nlp.faq.intents import Faq
from nlp.faq.reading import parse_faq
from nlp.faq.writing import dump_faq

FINGERPRINT_KEY = "starter_fingerprint"


def is_starter(faq: Faq) -> bool:
    return FINGERPRINT_KEY in faq.extra and faq.extra[FINGERPRINT_KEY] == fingerprint(faq)


def fingerprint(faq: Faq) -> str:
    return hashlib.sha256(dump_faq(replace(faq, extra={})).encode()).hexdigest()[:16]


def stamp(path: Path) -> None:
    data = path.read_bytes()
    faq = parse_faq(data, path.name)
    path.write_bytes(data.replace(faq.extra[FINGERPRINT_KEY].encode(), fingerprint(faq).encode()))


if __name__ == "__main__":
    stamp(Path(sys.argv[1]))
