"""Takes out of a chat message what says nothing of its intent. Examples and messages both pass through here."""

import re
import unicodedata

MAX_CHARACTERS = 4400
"""The platforms' longest message, with a title."""

_ADDRESSES = re.compile(r"(?:https?://|www\.)[^\s<>\"]+|<[@#][!&]?\d+>|<a?:\w+:\d+>|(?<!\S)@\w+")
# The second half is Korean laughter and tears, as NFKC spells them.
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\u200d\ufe0f]+|[\u110f\u1112\u116e\u1172]{2,}")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
_LETTER = re.compile(r"[^\W\d_]")
_OPENING = re.compile(
    r"\W*(?:(?:hii?|heyy?|hell?oo?|hallo|hiya|yo|greetings|good (?:morning|afternoon|evening|day)"
    r"|excuse me|(?:i have a |one )?quick question|sorry to bother(?: you)?(?: but)?"
    r"|hola|buen[oa]s (?:d[ií]as|tardes|noches)|ol[aá]|oi|bom dia|boa (?:tarde|noite)|bonjour|bonsoir|salut"
    r"|guten (?:tag|morgen|abend)|ciao|buongiorno|halo|merhaba|selam|xin chào|namaste|cześć"
    r"|привет|здравствуйте|добрый (?:день|вечер)|مرحبا|السلام عليكم"
    r"|안녕(?:하세요|하십니까)?|저기요|혹시|죄송한데요?|질문이? 있(?:는데요?|어요|습니다))\b"
    r"|[你您]好|大家好|哈[喽囉]|[请請][问問](?:一下)?|不好意思|打扰(?:一下|了)|在吗|こんにちは|こんばんは|すみません)"
    r"(?:\W+(?:there|all|everyone|everybody|guys|folks|team|bot|sir|bro|a todos|pessoal|всем|여러분)\b)*\W*"
)
_SENTENCE = re.compile(r"\w\W+\w+\W+\w|\w\?|[\u3040-\u9fff]{4}|[가-힣]{2}.*[가-힣]{3}")
_CLOSING = re.compile(
    r"(?:\b(?:(?:many )?thanks|thank (?:you|u)|thx|tia|gracias|obrigad[oa]|merci|danke|спасибо)"
    r"(?: (?:a lot|so much|very much|in advance))?|감사합니다|감사해요|고맙습니다|고마워요?|[谢謝]{2}|多[谢謝])\W*$"
)
_ASKING = re.compile(
    r"[?？]|^(?:how|what|where|when|why|who|which|can|could|is there|do|does|i (?:want|need)|i.?d like)\b"
    r"|(?:나요|가요|까요?|줘|주세요|뭐야)\b|어떻게|어디|언제|[吗嗎呢哪]|[怎什][么麼]|多少|[请請]|[帮给为诉]我|\bple?a?se?\b"
)


def is_asking(text: str) -> bool:
    """Whether the text has the form of a question or a request. Many that want an answer have not."""
    return bool(_ASKING.search(text.lstrip().lower()))


def tidy(text: str) -> str:
    """In lower case, without links, mentions, emoji or the courtesies around a question, unless they are all it has."""
    text = text.strip()[:MAX_CHARACTERS].encode(errors="ignore").decode()
    text = unicodedata.normalize("NFKC", text).lower()[:MAX_CHARACTERS]
    for noise in (_ADDRESSES, _EMOJI):
        if (rest := noise.sub(" ", text)) != text and _LETTER.search(rest):
            text = rest
    text = " ".join(_DRAWN_OUT.sub(r"\1\1", text).split())
    while (opening := _OPENING.match(text)) and _SENTENCE.search(text, opening.end()):
        text = text[opening.end() :]
    # "It works now, thanks" is thanks. Only after a question or a request is it mere politeness.
    if (closing := _CLOSING.search(text)) and is_asking(text[: closing.start()]):
        text = text[: closing.start()].rstrip(" ,")
    return text
