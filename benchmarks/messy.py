"""Ways in which chat differs from a clean test sentence."""

import random
import re
import string
from collections.abc import Callable

Mess = Callable[[str, random.Random], str]

_HANGUL = re.compile("[가-힣]")
_HAN = re.compile("[\u4e00-\u9fff]")
_PARTICLE = re.compile(r"(?<=[가-힣]{2})(?:은|는|이|가|을|를|에|에서|의)(?= )")
_GREETINGS = {
    "en": ["hi, ", "hello everyone! ", "hey guys ", "good morning, quick question: ", "sorry to bother you but "],
    "ko": ["안녕하세요 ", "안녕하세요! 질문이 있는데요 ", "저기요, ", "혹시 ", "죄송한데 "],
    "zh": ["你好，", "大家好！", "请问", "在吗？", "不好意思打扰一下，"],
}
_THANKS = {"en": [" thanks!", ", thank you", " thx"], "ko": [" 감사합니다", " 고마워요!"], "zh": ["，谢谢", "多谢！"]}


def _language(text: str) -> str:
    return "ko" if _HANGUL.search(text) else "zh" if _HAN.search(text) else "en"


def typos(text: str, chance: random.Random) -> str:
    """One slip in every twenty characters, and at least one: a letter dropped, doubled, swapped or changed."""
    for _ in range(len(text) // 20 or 1):
        if len(text) < 4:
            break
        place = chance.randrange(1, len(text) - 1)
        letter, following = text[place : place + 2]
        near = chr(ord(letter) ^ 1) if not letter.isascii() else chance.choice(string.ascii_lowercase)
        slip = chance.choice([following, letter * 2 + following, following + letter, near + following])
        text = text[:place] + slip + text[place + 2 :]
    return text


MESSES: dict[str, Mess] = {
    "clean": lambda text, _: text,
    "typos": typos,
    "no spaces": lambda text, _: text.replace(" ", "") if _language(text) == "ko" else text,
    "no particles": lambda text, _: _PARTICLE.sub("", text),
    "emoji": lambda text, chance: f"{text} {''.join(chance.choices('😂🙏😭👍🤔❤', k=3))}",
    "a link": lambda text, chance: f"{text} https://example.org/t/{chance.randrange(10**6)}?ref=share",
    "a greeting first": lambda text, chance: chance.choice(_GREETINGS[_language(text)]) + text,
    "thanks last": lambda text, chance: text + chance.choice(_THANKS[_language(text)]),
    "capitals": lambda text, _: f"{text.upper()}!!!",
}


_KEYBOARDS = [
    string.ascii_lowercase,
    "asdfghjkl",
    string.digits,
    string.punctuation,
    string.ascii_letters + string.digits,
    "йцукенгшщзхъфывапролджэячсмитьбю",
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣ",
    "".join(map(chr, range(0xAC00, 0xD7A4))),
    "".join(map(chr, range(0x4E00, 0x9FA0))),
    "".join(map(chr, range(0x1F400, 0x1F43F))),
]


def nonsense(chance: random.Random) -> str:
    keys = chance.choice(_KEYBOARDS)
    return " ".join("".join(chance.choices(keys, k=chance.randint(3, 9))) for _ in range(chance.choice([1, 1, 2, 4])))
