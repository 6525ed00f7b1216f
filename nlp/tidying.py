"""Takes out of a chat message what says nothing of its intent. Examples and messages both pass through here."""

import re
import unicodedata

MAX_CHARACTERS = 1000

_ADDRESSES = re.compile(r"https?://\S+|www\.\S+|<[@#][!&]?\d+>|<a?:\w+:\d+>|(?<!\S)@\w+")
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff\u200d\ufe0f]+|[\u1100-\u11ff]{2,}")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")
_LETTER = re.compile(r"[^\W\d_]")
_GREETING = re.compile(
    r"\W*(?:(?:hi+|hii|hey+|hel+o+|hallo|hiya|yo|greetings|good (?:morning|afternoon|evening|day)|excuse me"
    r"|hola|buen[oa]s(?: d[ií]as| tardes| noches)?|ol[aá]|oi|bom dia|boa (?:tarde|noite)|bonjour|bonsoir|salut"
    r"|guten (?:tag|morgen|abend)|ciao|buongiorno|halo|hai|merhaba|selam|xin chào|namaste|cześć"
    r"|привет|здравствуйте|добрый (?:день|вечер)|مرحبا|السلام عليكم|नमस्ते|안녕(?:하세요|하십니까)?|저기요?)\b"
    r"|[你您]好|大家好|哈[喽囉]|[请請][问問](?:一下)?|こんにちは|こんばんは|すみません)"
    r"(?:\W+(?:there|all|everyone|everybody|guys|folks|team|bot|sir|bro|a todos|pessoal|всем|여러분)\b)*\W*"
)
_QUESTION = re.compile(r"\w\W+\w+\W+\w|\w\?|[\u3040-\u9fff]{4}|[가-힣]{2}.*[가-힣]{3}")


def tidy(text: str) -> str:
    """In lower case, without links, mentions, emoji and an opening greeting, unless those are all there is."""
    text = text.strip()[:MAX_CHARACTERS].encode(errors="ignore").decode()
    text = unicodedata.normalize("NFKC", text).lower()[:MAX_CHARACTERS]
    for noise in (_ADDRESSES, _EMOJI):
        if _LETTER.search(rest := noise.sub(" ", text)):
            text = rest
    text = " ".join(_DRAWN_OUT.sub(r"\1\1", text).split())
    while (greeting := _GREETING.match(text)) and _QUESTION.search(text, greeting.end()):
        text = text[greeting.end() :]
    return text
