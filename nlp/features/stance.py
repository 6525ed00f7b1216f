"""Notices a message that has an intent's words but asks for something else, which encoders hardly tell apart.

There are three kinds: it wants the reverse, it says that the intent's subject is not its case, or it has tried the
answer already. The intent's own patterns say which of these are usual for it.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from nlp.features.posts import width

_WISH = r"\b(?:how (?:do|can|would|should) (?:i|you|we)|can (?:i|we|you)|wanna|(?:how|way|want|need|like|possible) to)"
_REVERSALS = {
    "stop": (
        r"\b(?:stop|disabl|deactivat|prevent|block|hid(?:e|ing)|opt.out|(?:turn|switch|shut)\w* (?:\w+ ){0,3}off"
        r"|make (?:\w+ ){1,3}not|d[eé]sac?tiv|deaktivier|отключ)"
        r"|끄|해제|차단|막[고으는아을]|숨기|비활성|중지|안 ?[가-힣]{1,3}게"
        r"|关[闭掉]|禁[用止]|停[止用]|阻止|隐藏|[不别]让|無効"
    ),
    "remove": (
        r"\b(?:remov|delet|cancel|revok|get rid|un(?:install|link|subscrib|pair|regist)|d[eé]s?instal|удал|отмен)"
        r"|해지|취소|삭제|지우|제거|끊고|取消|[删刪]|卸载|去掉|移除|解除|削除"
    ),
    "undo": (
        r"\b(?:un(?:do|delet)|downgrad|revert|(?:go|roll|take it) back|rollback)"
        r"|되돌리|무르|退回|降级|回退|撤[销回]"
    ),
}
_REVERSES = {kind: re.compile(words) for kind, words in _REVERSALS.items()}
_WANTS_REVERSE = {
    kind: re.compile(rf"(?:{_WISH}(?: \w+){{0,2}} |^|(?<=[\u3400-\ud7a3])|(?<=[\u3400-\ud7a3] ))(?:{words})(?!p?ed)")
    for kind, words in _REVERSALS.items()
}
_AGAINST = r"\b(?:clos|terminat|eras|clear|mut|avoid|don'?t want|un(?!der|less|til|able|i|kn|ex|us)\w{4})|清[除空]"
_NEGATIVE = re.compile("|".join([*_REVERSALS.values(), _AGAINST]))
_WANTS = re.compile(
    rf"{_WISH} (?:make|enable|activate|allow|add|install|set up|start|show|have it|get it to"
    r"|(?:turn|switch) (?:\w+ ){0,3}on)\b|켜[고는려]|활성화|[되하]게 하|开启|打开|启用|怎么让"
)
_DENIED = re.compile(
    r"\b(?:(?:i'?m|i am|we'?re|we are|it'?s|it is|this is) not(?! \w+(?:ing|ed)\b)|not (?:using|behind|about|an?)"
    r"|(?:don'?t|do not) (?:use|mean|(?:want|need) (?:an?|the|any))|(?:is|are)n'?t (?:using|behind|an?))\b"
    r"((?: (?!and |but |so |i )[\w-]+){1,6})"
    r"|(?:^|[,.] |\b(?:with|use) )no ([\w-]+)"
    r"|((?:\S+ )?\S+ ?)(?:아니[고라]|아닌데|말고|안 ?쓰[고는]|필요 ?없)"
    r"|(?:不是|没有?用|不需要)(\w{2,6})"
)
_TRIED = re.compile(
    r"\balready\b.{0,120}\bstill\b|\bstill\b.{0,80}\b(?:what else|now what)\b"
    r"|는데도? 여전히|(?:已经|过了).{0,40}(?:还是|仍然|照样)"
)
_LONGEST = 250
"""In a longer story, these words are seldom about what is being asked."""
_STEM = re.compile(r"\b(?:[a-zß-ɏа-џ]{4}|\d{3,})|(?=([\u3400-\ud7a3]{2}))")
_USUAL = 0.3
"""What this share of an intent's patterns have is usual for it."""
_FEW = 2
"""A word names an intent's subject if it is usual or in its first pattern, and so in at most this many intents."""


class Stance(BaseModel, frozen=True):
    """What an intent's patterns have in common."""

    negative: float
    """The share of them that are about stopping, removing or undoing."""
    reversals: frozenset[str]
    """Which of those any of them is about."""
    tried: bool
    subject: frozenset[str]
    """Word stems, other than those that a pattern denies."""

    def contradicts(self, text: str) -> bool:
        """Takes a tidied text."""
        text = text.replace("’", "'")
        if not self.subject.isdisjoint(_denied(text)):
            return True
        if width(text) > _LONGEST:
            return False
        wanted = {kind for kind, wish in _WANTS_REVERSE.items() if wish.search(text)}
        if wanted and self.negative < _USUAL and not wanted & self.reversals:
            return True
        if self.negative > 0.5 and _WANTS.search(text) and not _NEGATIVE.search(text):
            return True
        return not self.tried and bool(_TRIED.search(text))


def stances(patterns: Mapping[str, Sequence[str]]) -> dict[str, Stance]:
    """From each intent's tidied patterns."""
    usual = {tag: _usual_stems(texts) for tag, texts in patterns.items()}
    holders = Counter(stem for stems in usual.values() for stem in stems)
    return {
        tag: Stance(
            negative=sum(bool(_NEGATIVE.search(text)) for text in texts) / len(texts),
            reversals=frozenset(kind for kind, words in _REVERSES.items() if any(map(words.search, texts))),
            tried=any(map(_TRIED.search, texts)),
            subject=frozenset(stem for stem in usual[tag] if holders[stem] <= _FEW).difference(*map(_denied, texts)),
        )
        for tag, texts in patterns.items()
    }


def _usual_stems(texts: Sequence[str]) -> set[str]:
    counts = Counter(stem for text in texts for stem in _stems(text))
    return {stem for stem, count in counts.items() if count >= _USUAL * len(texts)} | _stems(texts[0])


def _denied(text: str) -> set[str]:
    return _stems(" ".join(scope for match in _DENIED.finditer(text) for scope in match.groups() if scope))


def _stems(text: str) -> set[str]:
    return {match[1] or match[0] for match in _STEM.finditer(text)}
