"""How pages word their questions and headings."""

import re

_NUMBER = (
    r"(?:\d{1,3}(?:\.\d{1,3})*[.)](?!\d)|\d{1,3}、|\d{1,2}(?:\.\d{1,2})+(?=\s+[A-Z])"
    r"|[(（]\d{1,3}[)）]|[一二三四五六七八九十]{1,3}、|[①-⑳])"
)
_END = r"[ ]?\d{0,3}[ ]?[*_]{0,2}(?:[:：、．\]】)]|\.(?!\d))[:：]?"
# Both may stand in bold, alone or with what follows.
QUESTION_MARK = (
    rf"(?:\\?[\[【(]?(?:[QqＱ]|(?i:question|frage|pregunta)|问题?|問題?|질문){_END}|Q\d{{1,3}}(?=[ ].*[?？]))"
)
ANSWER_MARK = rf"\\?[\[【(]?(?:[AＡ]|a(?=:)|(?i:answer|ans|antwort|respuesta)|答案?|回答|답변?){_END}"

_LABEL = re.compile(rf"^(?:{_NUMBER}\s*)?(?:(?P<mark>{QUESTION_MARK})\s*(?:{_NUMBER}\s*)?)?")
_QUESTION = re.compile(
    r"[?？؟](?:[\s\"'”’)）]|$)|？"
    r"|^(?:how|why|what|where|when|which|who|can|could|is|are|does|should|will|do (?:i|you|we))\b(?! it works$).* "
    r"|(?:나요|까요|[인한은는된]가요|니까|[는인]지|려면)\W*$|어떻게|[吗嗎呢]\W*$|如何|怎[么麼样樣]|什[么麼]|是否|能否|ですか|ますか",
    re.IGNORECASE,
)
_FAQ = re.compile(
    r"(?<![a-z])(?:f\.?a\.?q|q ?& ?a\b|qna)|(?:asked|common) (?:questions|problems|issues|errors)"
    r"|questions (?:and|&) answers|^troubleshooting$|known issues"
    r"|자주 ?(?:묻는|하는)|질문과 ?답변|문제 ?해결|常[见見][问問][题題]|问答|疑难解答|よくある"
    r"|häufige? .*fragen|preguntas frecuentes|perguntas frequentes|questions fréquentes|частые вопросы",
    re.IGNORECASE,
)
_FURNITURE = re.compile(
    r"\W*(?:(?:table of )?contents|toc|index|on this page|in this article|목차|차례|目[录錄次]"
    r"|was this \w* ?(?:helpful|useful)|(?:still )?(?:have|need) (?:more |other |a )?(?:questions?|help)"
    r"|related (?:articles|posts)|leave a (?:reply|comment))\W*",
    re.IGNORECASE,
)


def without_label(heading: str) -> str:
    """Without its number and its "Q:"."""
    return _LABEL.sub("", heading, 1) or heading


def is_labelled(heading: str) -> bool:
    return bool((label := _LABEL.match(heading)) and label["mark"])


def is_question(heading: str) -> bool:
    return is_labelled(heading) or bool(_QUESTION.search(without_label(heading)))


def names_an_faq(heading: str) -> bool:
    return bool(_FAQ.search(heading)) and not is_question(heading)


def is_furniture(heading: str) -> bool:
    """A part of the site, such as the table of contents or "Was this helpful?"."""
    return bool(_FURNITURE.fullmatch(heading))


def is_sentence(heading: str) -> bool:
    """Long enough to describe a problem, unlike "Windows" or "Step 2"."""
    return len(heading.split()) + len(re.findall(r"[\u3040-\u9fff]", heading)) / 2 >= 3
