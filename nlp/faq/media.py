"""The pictures and files that a response names, as in `![words](media/name.png)` and `[words](media/name.pdf)`."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from urllib.parse import quote, unquote

from nlp.faq.intents import Intent
from nlp.faq.markup import CODE, to_markdown

FOLDER = "media"
LONGEST_NAME = 200
MOST_FILES = 10
"""In one answer."""

_LINK = re.compile(
    rf"\\.|{CODE}|~~~.+?~~~|(?P<picture>!?)\[(?P<words>(?:\\.|[^\\\[\]]){{0,1000}})\]\( *<?(?:\./)?{FOLDER}/"
    r"(?P<name>(?:[^()<>\"\n]|\([^()\n]{0,20}\)){1,1000}?)>?(?: +\"[^\"\n]{0,200}\")? *\)",
    re.DOTALL,
)
_NOT_IN_A_NAME = re.compile(r"[\\:{}\x00-\x1f]|(?:^|/)[./]|/$")
"""What could lead out of the folder on some system or to a hidden file, and the braces of a placeholder."""


@lru_cache(maxsize=4096)
def named_in(response: str) -> tuple[str, ...]:
    """Paths inside the folder, as written: `is_plain` tells which may be used."""
    if f"{FOLDER}/" not in response:
        return ()
    return tuple(dict.fromkeys(_name(link) for link in _links(to_markdown(response))))


def named_by(intent: Intent) -> list[str]:
    prompts = [prompt for slot in intent.slots.values() for prompt in slot.prompt.values()]
    texts = [*(text for texts in intent.responses.values() for text in texts), *prompts]
    return list(dict.fromkeys(name for text in texts for name in named_in(text)))


def with_links(responses: Sequence[str], links: Sequence[str]) -> tuple[str, ...]:
    """Each response with these files at its end. Files alone make an answer too."""
    return tuple("\n".join([text, *(link for link in links if link not in text)]).strip() for text in responses or [""])


def is_plain(name: str) -> bool:
    return 0 < len(name.encode(errors="replace")) <= LONGEST_NAME and not _NOT_IN_A_NAME.search(name)


def linked_in(markdown: str) -> list[str]:
    """Like `named_in`, for a response that has been filled in."""
    return list(dict.fromkeys(map(_name, _links(markdown)))) if f"{FOLDER}/" in markdown else []


def without_links(markdown: str, sent: Collection[str]) -> str:
    """A picture that is sent leaves nothing in the text. Any other link into the folder leaves its words."""

    def left(link: re.Match[str]) -> str:
        if not link["name"]:
            return link[0]
        return "" if link["picture"] and _name(link) in sent else link["words"]

    return re.sub(r"\n{3,}", "\n\n", _LINK.sub(left, markdown)).strip()


def link_to(name: str, *, picture: bool) -> str:
    words = re.sub(r"[\\\[\]*_`<{~]", r"\\\g<0>", name.rpartition("/")[2])
    address = re.sub(r"[ ()<>\"%]", lambda special: quote(special[0]), name)
    return f"![]({FOLDER}/{address})" if picture else f"[{words}]({FOLDER}/{address})"


def _links(markdown: str) -> Iterator[re.Match[str]]:
    return (link for link in _LINK.finditer(markdown) if link["name"])


def _name(link: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", unquote(re.sub(r"\\([_*()\[\]])", r"\1", link["name"].strip())))
