"""Which language to answer in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")

ANY_LANGUAGE = ""

# What counts as a word in each script, by the languages that use it, the likeliest first.
_SCRIPTS = {
    "ko": "[가-힣ㄱ-ㅣ\u1100-\u11ff]+",
    "ja": "[ぁ-ヺｦ-ﾝ]{1,2}",
    "zh ja": "[\u3400-\u9fff]{1,2}",
    "ru uk be bg kk mk mn sr": "[\u0400-\u04ff]+",
    "ar fa ur": "[\u0620-\u06d3]+",
    "hi mr ne": "[\u0900-\u097f]+",
    "bn": "[\u0980-\u09ff]+",
    "ta": "[\u0b80-\u0bff]+",
    "th": "[\u0e01-\u0e5b]{1,4}",
    "he": "[\u0591-\u05ea]+",
    "el": "[\u0386-\u03ce]+",
    "hy": "[\u0531-\u0587]+",
    "ka": "[\u10a0-\u10ff]+",
}
_WRITERS = [names.split() for names in _SCRIPTS]
_NOT_LATIN = {name for names in _WRITERS for name in names}
_SCRIPT_WORD = re.compile("|".join(f"({word})" for word in _SCRIPTS.values()))
_LATIN_WORD = re.compile("[a-zß-öø-ɏ\u1e00-\u1eff]+")
_NOT_PROSE = re.compile(r"https?://\S+|(?<!\S)[/@][!-~]+|<[@#:][^\s<>]*>|\{[\w-]+\}")

# Discord sends no locale with a message, so common words have to tell the Latin-script languages apart.
_COMMON_WORDS = {
    "en": "the is are what how where when why who which can does you your my this and with have it hello thanks please",
    "es": "el los las es qué cómo dónde donde cuándo cuál puedo hola gracias una está para por quiero tengo que como",
    "pt": "é não onde qual quando posso olá oi obrigado obrigada uma você está para por quero tenho meu que como",
    "fr": "le les est je où quel quelle quand pourquoi puis bonjour merci une vous pour avec sont des que",
    "de": "der das ist ich wie wo wann warum kann hallo danke ein eine nicht und sind mein gibt",
    "it": "il è sono cosa quando perché posso ciao grazie una che gli della voglio",
    "id": "apa bagaimana saya mana kapan bisa terima kasih yang tidak ini cara",
    "tr": "nasıl nerede nedir merhaba teşekkürler bir için neden",
    "vi": "tôi là gì không làm đâu chào cảm của được",
}
_SPEAKERS: dict[str, list[str]] = {}
for _language, _words in _COMMON_WORDS.items():
    for _word in _words.split():
        _SPEAKERS.setdefault(_word, []).append(_language)

_NAMES = {
    "en": "english eng 영어 영문 英语 英文 englisch anglais inglés ingles",
    "ko": "korean kor kr 한국어 한글 국문 韩语 韩文",
    "zh": "chinese cn 중국어 中文",
    "ja": "japanese jp 일본어 日本語 日语 日文",
    "es": "spanish español espanol",
    "pt": "portuguese português portugues",
    "fr": "french français francais",
    "de": "german deutsch",
    "it": "italian italiano",
    "ru": "russian русский русскии",
    "nl": "dutch nederlands",
    "pl": "polish polski",
    "cs": "czech",
    "tr": "turkish türkçe turkce",
    "uk": "ukrainian ua",
    "ar": "arabic",
    "hi": "hindi",
    "id": "indonesian",
    "vi": "vietnamese",
    "th": "thai",
    "sv": "swedish",
    "no": "norwegian",
    "da": "danish",
    "fi": "finnish",
    "el": "greek",
    "he": "hebrew",
    "fa": "persian",
    "ro": "romanian",
    "hu": "hungarian",
}
_CODES = {name: code for code, names in _NAMES.items() for name in names.split()}


def language_code(locale: str) -> str:
    """The one spelling that Myna compares: `pt_BR` is `pt-br`."""
    return locale.strip().lower().replace("_", "-")


def language_named(name: str) -> str:
    """The code for `ko`, `pt_BR`, `Korean` or `한국어`, and "" for what is no language."""
    code = language_code(unicodedata.normalize("NFC", name))
    code = _CODES.get(code, code)
    return code if re.fullmatch(r"[a-z]{2}(-[a-z0-9]{2,4}){0,2}", code) else ""


def languages(text: str, locale: str = "") -> tuple[str, ...]:
    """The asker's likely languages, best first: what the message shows, then the client's locale."""
    locale = language_code(locale)
    client = locale.partition("-")[0]
    ranked: list[str] = []
    for language in (*_written_in(_NOT_PROSE.sub(" ", text[:500]).lower(), client), client):
        ranked += (locale, client) if language == client else (language,)
    return tuple(dict.fromkeys(filter(None, ranked)))


def in_language(versions: Mapping[str, T], wanted: Sequence[str]) -> T | None:
    """The version in the first wanted language that has one, else for any language, else English, else the first."""
    if len(versions) > 1:
        for language in (*wanted, ANY_LANGUAGE, "en"):
            base = language.partition("-")[0]
            for code in (language, base, *(code for code in versions if code.startswith(f"{base}-"))):
                if code in versions:
                    return versions[code]
    return next(iter(versions.values()), None)


def _written_in(text: str, client: str) -> tuple[str, ...]:
    latin = _LATIN_WORD.findall(text)
    spoken = [language for word in latin for language in _SPEAKERS.get(word, ())]
    scripts = [] if text.isascii() else [_WRITERS[(word.lastindex or 1) - 1] for word in _SCRIPT_WORD.finditer(text)]
    # Product names are in Latin letters in every language, so only a Latin sentence outweighs another script.
    if scripts and not (spoken and len(latin) > len(scripts)):
        writers = ["ja"] if ["ja"] in scripts else max(scripts, key=scripts.count)
        return (client, writers[0]) if client in writers else (writers[0],)
    if spoken:
        votes = Counter(spoken)
        return (max(votes, key=lambda language: (votes[language], language == client, language == "en")),)
    if not latin:
        return ()
    return ("en",) if client in _NOT_LATIN else (client, "en")
