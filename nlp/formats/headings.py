"""The names that people give to a table's columns, and the words by which they mark a text as not for members."""

import re
import unicodedata
from typing import NamedTuple

from nlp.language import language_named

QUESTION, ANSWER, INTENT, CATEGORY = "question", "answer", "intent", "category"
TITLE, LANGUAGE, STATUS, SETTINGS = "title", "language", "status", "myna_settings"
ONLY_IN, UNTIL = "only_in", "until"

PLAIN, WORDY, VAGUE = range(3)
"""How surely a heading names its role: `Answer`, `Our answer`, `Output`."""


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    letters = (char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(letters)))


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words_of(words))


# A cell under one of these may hold several questions.
_QUESTION_LISTS = _set_of(
    "questions patterns examples utterances phrases trainingphrases variations variants alternatives paraphrases "
    "alternativequestions alternatequestions similarquestions fragen preguntas perguntas domande vragen вопросы "
    "유사질문 相似问题 相似问 相似问法"
)
_ANSWERS = {
    "en": "answer answers a response responses reply replies botresponse botreply output",
    "de": "antwort antworten",
    "fr": "reponse reponses",
    "es": "respuesta respuestas",
    "pt": "resposta respostas",
    "it": "risposta risposte",
    "nl": "antwoord antwoorden",
    "pl": "odpowiedz",
    "tr": "cevap yanıt",
    "id": "jawaban",
    "ru": "ответ ответы",
    "uk": "відповідь",
    "ko": "답변 답 응답 대답 답변내용",
    "zh": "答案 回复 回覆 答复",
    "ar": "الجواب الإجابة جواب",
    "": "回答 odpoved svar vastaus valasz raspuns απαντηση",
}
_ANSWER_LANGUAGES = {name: code for code, names in _ANSWERS.items() for name in words_of(names)}
_TAGS = _set_of("tag тег 태그 タグ")
_NAMES = {
    QUESTION: f"{' '.join(_QUESTION_LISTS)} question q pattern prompt example utterance phrase trainingphrase query "
    "variation variant alternative paraphrase alternativequestion userquestion usersays userinput usermessage frage "
    "pregunta pergunta domanda vraag pytanie otazka fraga spørsmal spørgsmal kysymys kerdes intrebare soru pertanyaan "
    "вопрос питання ερωτηση السؤال سؤال 질문 질의 문의 발화 예문 패턴 질문내용 문의내용 자주묻는질문 问题 問題 提问 "
    "问句 标准问题 标准问 常见问题 常見問題 質問 よくある質問 "
    "faq faqs text texts sentence message input texte texto testo tekst текст 문장 텍스트 文本 句子",
    ANSWER: " ".join(_ANSWERS.values()),
    INTENT: f"{' '.join(_TAGS)} intent intents intentname absicht intention intencion intencao intento intenzione "
    "intentie intencja интент намерение 의도 인텐트 의도명 意图 意圖 意図",
    # These name an intent in a data set, but a heading over many answers in an FAQ.
    CATEGORY: "label labels labeltext class category topic tags kategorie thema categorie sujet theme categoria tema "
    "kategoria etiqueta категория тема 라벨 레이블 분류 카테고리 주제 구분 유형 标签 標籤 分类 分類 "
    "类别 類別 主题 カテゴリ",
    TITLE: "title titel titre titulo titolo 제목 标题 標題",
    LANGUAGE: "language lang locale sprache langue idioma lingua язык 언어 语言 語言 言語",
    STATUS: "status state visibility published publish public active enabled approved statut estado статус "
    "상태 공개 공개여부 状态 狀態 公开",
    SETTINGS: "mynasettings",
    ONLY_IN: "onlyin",
    UNTIL: "until validuntil lastday 종료일 截止日期",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in words_of(names)}
_VAGUE = _set_of(
    "faq faqs text texts sentence message input texte texto testo tekst текст 문장 텍스트 文本 句子 a output"
)

_NEWER = _set_of(
    "new updated revised corrected final current approved official public neu neue nouvelle nueva nova новый "
    "새 신규 수정 최종 공식 新 最新 最终 官方"
)
# Beside one of these, a name keeps its meaning. Any other word may change it, as in "Answer date".
_HARMLESS = _NEWER | _set_of(
    "the our your their my s customer customers client user users member members visitor student bot chatbot "
    "frequently asked common typical standard main full faq text in unsere ihre haufige kunden notre votre "
    "nuestra nossa frecuentes frequentes du del do client cliente наш клиента 고객 사용자 회원 客户 用户 标准"
)
_UNPUBLISHED = _set_of(
    "old older previous former outdated obsolete deprecated retired expired archive archived backup deleted removed "
    "draft drafts todo wip pending unpublished unapproved rejected inactive disabled hidden internal private staff "
    "confidential secret alt alte veraltet entwurf intern interne ancien ancienne brouillon antigua antiguo antiga "
    "borrador rascunho interna interno vecchia bozza oud старый старые черновик внутренний архив "
    "이전 구 예전 초안 내부 내부용 비공개 폐기 보류 旧 舊 旧版 草稿 内部 內部 作废 停用 下書き 社内"
)
# Any two letters look like a code, and "Reply to" is not in Tongan. Nor is "Answer No." in Norwegian.
_LANGUAGES = _set_of(
    "af ar az be bg bn bs ca cs cy da de el en es et eu fa fi fr ga gl gu ha he hi hr hu hy is it ja ka kk km kn ko ky "
    "lo lt lv mk ml mn mr ms mt my nb ne nl nn pa pl ps pt ro ru si sk sl sq sr sv sw ta te tg th "
    "tl tr uk ur uz vi yo zh zu"
)
_RESTRICTING = _set_of("not don dont never only agent agents team mod mods moderators admin admins by date")
_NO = _set_of("no n false 0 nein non нет 아니오 아니요 否")
_FILLER = _set_of("faq faqs only use of notes answers questions version copy sheet")


class Heading(NamedTuple):
    role: str = ""
    """Nothing when Myna does not use the column."""
    name: str = ""
    sureness: int = PLAIN
    language: str = ""
    number: int = 0
    is_newer: bool = False
    """Whether it claims to supersede a plainer column, as `Revised answer` does."""

    @property
    def is_list(self) -> bool:
        return self.name in _QUESTION_LISTS and self.sureness == PLAIN

    @property
    def is_tag(self) -> bool:
        """People also call a category a tag."""
        return self.name in _TAGS

    @property
    def written_in(self) -> str:
        """The language of the word for an answer itself."""
        return _ANSWER_LANGUAGES.get(self.name, "")


def read_heading(text: str) -> Heading:
    """`Question 2` is a question, and `Answer (ko)` is an answer in Korean. `Answer (old)` is nothing."""
    text = unicodedata.normalize("NFKC", text[:80].replace("#", " no "))
    words = words_of(text)
    if not _UNPUBLISHED.isdisjoint(words):
        return Heading()
    if found := _named(words):
        return found
    outside, bracket, remark = text.partition("(")
    if bracket and (found := _named(words_of(outside))) and found.role in (QUESTION, ANSWER, INTENT):
        # In scripts without spaces, the telling word may be part of a longer one.
        is_marked = any(word in remark for word in _UNPUBLISHED if not word.isascii())
        if is_marked or not _RESTRICTING.isdisjoint(words_of(remark)):
            return Heading()
        name = "" if found.role == ANSWER else found.name
        return found._replace(name=name, sureness=VAGUE, is_newer=not _NEWER.isdisjoint(words_of(remark)))
    return Heading()


def is_unpublished(label: str) -> bool:
    """Whether a sheet's name or a row's status says only that it is old, a draft or internal."""
    words = {word for word in words_of(label[:80]) if not word.isdigit()} - _FILLER
    return bool(words) and words <= _UNPUBLISHED


def is_no(cell: str) -> bool:
    return "".join(words_of(cell[:20])) in _NO


def _named(words: list[str]) -> Heading | None:
    name, number = re.fullmatch(r"(.*?)([0-9]*)", "".join(words)).groups()  # type: ignore[union-attr]
    if name in _ROLES:
        return Heading(_ROLES[name], name, VAGUE if name in _VAGUE else PLAIN, number=int(number or 0))
    if len(words) < 2:
        return None
    for name, rest in ((words[0], words[1:]), (words[-1], words[:-1])):
        if name in _ROLES and (language := _language(rest)):
            return Heading(_ROLES[name], name, VAGUE if name in _VAGUE else PLAIN, language)
    names = [word for word in words if word not in _HARMLESS]
    if len(names) == 1 and _ROLES.get(names[0]) in (QUESTION, ANSWER) and names[0] not in _VAGUE:
        return Heading(_ROLES[names[0]], names[0], WORDY, is_newer=words[0] in _NEWER or words[-1] in ("new", "final"))
    return None


def _language(words: list[str]) -> str:
    first, *region = words[1:] if words[0] == "in" and words[1:] else words
    code = language_named("-".join([first, *region]))
    is_regional = all(len(part) == 2 or part in ("hans", "hant", "latn", "cyrl", "419") for part in region)
    return code if is_regional and (len(first) > 2 or code[:2] in _LANGUAGES) else ""
