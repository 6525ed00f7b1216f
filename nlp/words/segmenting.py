"""Finds the words of a cleaned text, each stretch of it by the rules of its script."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Literal

from nlp.extras import import_extra

Language = Literal["korean", "chinese"]

_SCRIPTS: dict[Language, str] = {"korean": "[가-힣]", "chinese": "[\u3400-\u9fff\U00020000-\U000323af]"}
# Thai, Lao, Burmese, Khmer and kana have neither spaces nor a segmenter here, so each letter counts as a word.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]"
_FOREIGN_NOUN = "zq"
_STRETCH = re.compile(
    "(?P<korean>{korean}+(?: {korean}+)*)|(?P<chinese>{chinese}+)|{unspaced}"
    "|(?:(?!{korean}|{chinese}|{unspaced})[^ ])+".format(unspaced=_UNSPACED, **_SCRIPTS)
)


def languages_in(texts: Iterable[str]) -> tuple[Language, ...]:
    """Those that need a segmenter."""
    joined = " ".join(texts)
    return tuple(language for language, script in _SCRIPTS.items() if re.search(script, joined))


def segment(text: str, languages: Collection[Language]) -> list[str]:
    """Another language is only split at spaces, so that a stray message in it loads no segmenter."""
    words: list[str] = []
    for stretch in _STRETCH.finditer(text):
        language = stretch.lastgroup
        if language not in languages:
            words += stretch[0].split()
        elif language == "korean" and text[stretch.start() - 1 : stretch.start()].strip():
            # A particle, as in "discord에서", is only recognised after a noun.
            words += segmenter(language)(_FOREIGN_NOUN + stretch[0])[1:]
        else:
            words += segmenter(language)(stretch[0])
    return words


@cache
def segmenter(language: Language) -> Callable[[str], list[str]]:
    if language == "chinese":
        jieba = import_extra("rjieba", "words", "Splitting Chinese into words")
        return lambda text: list(jieba.cut(text))
    kiwipiepy = import_extra("kiwipiepy", "words", "Splitting Korean into words")
    # The dictionaries of names would double the memory, and make one word of a phrase that is also a title.
    kiwi = kiwipiepy.Kiwi(num_workers=1, load_default_dict=False, load_multi_dict=False)
    kiwi.tokenize("")  # Loading ends with the first call.
    return lambda text: [word for token in kiwi.tokenize(text) for word in token.form.split()]
