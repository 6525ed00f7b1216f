"""Cuts long texts to what an encoder reads at once, and finds the separate questions in a message."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from nlp.faq.intents import Example
from nlp.features.tidying import MAX_CHARACTERS, is_asking, tidy

ONE_LINE = 120
WINDOW = 600
"""About the 128 tokens that the encoders were trained on, as `width` counts them."""

_WIDE = re.compile("[\u2e80-\ud7a3]")
_FENCED = re.compile(r"```[\w+-]*(.*?)(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|(?<=[。？！])|\n")
_PASTED = re.compile(r"\s*(?:[\[{$>#]|\d+[-:/.]\d|at \S+|File \"|[A-Z]{4,}\b|[\w.]+ ?[=:] ?\S+$)")
_TROUBLE = re.compile(
    r"err(?:or|no)|fatal|fail|exception|panic|denied|refused|not found|cannot|could ?n.?t|unable|invalid|missing"
    r"|오류|에러|실패|错误|失败|异常",
    re.IGNORECASE,
)
_VARYING = re.compile(r"\S*[\d/\\]\S*")
_MOST_ERRORS = 3
_MOST_QUESTIONS = 4
_ANOTHER = re.compile(
    r"(?<=[.?!,;\n]) *(?=(?:(?:oh,? )?and )?(?:also|second(?:ly)?|separately|unrelated|another|btw|2[.)])\W)"
    r"| (?:and|plus)(?: also)? (?=(?:how|what|where|when|why|which|can (?:i|you)|is (?:there|it)|do (?:i|you)|does)\b)"
    r"|그리고|(?<=[.,\n ])(?:또|둘째|두 ?번째)\W|另外|还有|顺便|第二",
    re.IGNORECASE,
)
_NEXT_QUESTION = re.compile(rf"(?<=[?？])(?=\s|[\u2e80-\ud7a3])|{_ANOTHER.pattern}", re.IGNORECASE)
_SHORTEST_QUESTION = 12
_SHORTEST_PASSAGE = 50
_PASSAGES_AN_INTENT = 6
_DIGITS = re.compile(r"\d+")


def width(text: str) -> int:
    """The length in Latin letters that say as much: a Korean or Chinese character counts three."""
    return len(text) if text.isascii() else len(text) + 2 * len(_WIDE.findall(text))


def post_likeness(text: str) -> float:
    """From 0 for one line to 1 for a post, whose scores are lower for all that it says beside its question."""
    return min(math.log(max(width(text), ONE_LINE) / ONE_LINE), 1.0)


def windows(text: str) -> list[str]:
    """The text in pieces of even width, which end where sentences do."""
    sentences = [piece for sentence in _SENTENCE_END.split(text) for piece in _at_most_a_window(sentence.strip())]
    total = sum(map(width, sentences))
    pieces: list[list[str]] = [[] for _ in range(math.ceil(total / WINDOW))]
    passed = 0
    for sentence in sentences:
        pieces[(passed + width(sentence) // 2) * len(pieces) // (total + 1)].append(sentence)
        passed += width(sentence)
    return [" ".join(piece) for piece in pieces if piece]


def passages(answers: Iterable[Example]) -> list[Example]:
    """What the answers say of their subjects, tidied. Words that several intents share, or only a few, say nothing."""
    found: dict[str, list[str]] = defaultdict(list)
    for answer, tag in answers:
        for window in windows(answer)[: _PASSAGES_AN_INTENT - len(found[tag])]:
            if width(text := tidy(window)) >= _SHORTEST_PASSAGE and text not in found[tag]:
                found[tag].append(text)
    holders = Counter(_DIGITS.sub("", text) for texts in found.values() for text in texts)
    return [Example(text, tag) for tag, texts in found.items() for text in texts if holders[_DIGITS.sub("", text)] == 1]


def views(post: str) -> list[str]:
    """The ways to read a post. A long one is read for its gist, which comes first, and then piece by piece."""
    post = post.strip()[:MAX_CHARACTERS]
    if width(post) <= WINDOW:
        return [post]
    prose, pasted = _prose_and_pasted(post)
    errors = [line for line in pasted if _TROUBLE.search(line)][-_MOST_ERRORS:]
    written = "\n".join(prose)
    gist = "\n".join([written, *errors, *(line for line in pasted if line not in errors)])
    if width("\n".join([written, *errors])) <= WINDOW:
        return [gist]
    asked = [sentence for sentence in _SENTENCE_END.split(written) if is_asking(sentence)][-_MOST_QUESTIONS:]
    return list(dict.fromkeys(filter(None, [gist, *windows(written), *asked, *errors])))


def questions(message: str) -> list[str]:
    """Each question with what leads up to it, if there are several."""
    parts = _NEXT_QUESTION.split(_FENCED.sub(_without_marks, message[:MAX_CHARACTERS]))
    asked = [part.strip() for part in parts if width(part.strip()) >= _SHORTEST_QUESTION]
    several = sum(map(is_asking, asked)) >= (1 if _ANOTHER.search(message[:MAX_CHARACTERS]) else 2)
    return asked[:_MOST_QUESTIONS] if asked[1:] and several else []


def error_lines(log: str) -> list[str]:
    """The last few lines of a log that tell of trouble. Lines that differ only in numbers and paths count as one."""
    found: dict[str, str] = {}
    for line in reversed(log.splitlines()):
        if _TROUBLE.search(line := line.strip()[:WINDOW]):
            found.setdefault(_VARYING.sub("", line), line)
        if len(found) == _MOST_ERRORS:
            break
    return list(found.values())[::-1]


def _without_marks(code: re.Match[str]) -> str:
    return code[0].replace("?", " ")


def _prose_and_pasted(post: str) -> tuple[list[str], list[str]]:
    """Its lines, each once. Lines that differ only in numbers and paths count as one."""
    prose: dict[str, str] = {}
    pasted: dict[str, str] = {}
    for place, part in enumerate(_FENCED.split(post)):
        for line in filter(None, map(str.strip, part.splitlines())):
            kept = pasted if place % 2 or _PASTED.match(line) else prose
            kept.setdefault(_VARYING.sub("", line), line)
    return list(prose.values()), list(pasted.values())


def _at_most_a_window(sentence: str) -> Iterator[str]:
    size = len(sentence) * WINDOW // max(width(sentence), WINDOW) or 1
    return (sentence[start : start + size] for start in range(0, len(sentence), size))
