"""The names that people give to a table's columns."""

import re
import unicodedata
from typing import NamedTuple

from nlp.language import language_named

QUESTION, ANSWER, INTENT, CATEGORY = "question", "answer", "intent", "category"
TITLE, LANGUAGE, SETTINGS = "title", "language", "myna_settings"

# A cell under one of these may hold several questions.
_QUESTION_LISTS = (
    "questions patterns examples utterances phrases trainingphrases variations variants alternatives paraphrases "
    "alternativequestions alternatequestions similarquestions fragen preguntas perguntas domande vragen вопросы "
    "유사질문 相似问题 相似问 相似问法"
)
_NAMES = {
    QUESTION: f"{_QUESTION_LISTS} question q pattern prompt example utterance phrase trainingphrase query variation "
    "variant alternative paraphrase alternativequestion userquestion usersays userinput usermessage frage pregunta "
    "pergunta domanda vraag pytanie otazka fraga spørsmal spørgsmal kysymys kerdes intrebare soru pertanyaan вопрос "
    "питання ερωτηση 질문 질의 문의 발화 예문 패턴 질문내용 문의내용 问题 問題 提问 问句 标准问题 标准问 質問",
    ANSWER: "answer answers a response responses reply replies botresponse botreply output antwort antworten reponse "
    "reponses respuesta respuestas resposta respostas risposta risposte antwoord odpowiedz odpoved svar vastaus valasz "
    "raspuns cevap yanıt jawaban ответ ответы відповідь απαντηση 답변 답 응답 대답 답변내용 答案 回答 回复 回覆 答复",
    INTENT: "intent intents intentname tag absicht intention intencion intencao intento intenzione intentie intencja "
    "интент намерение тег 의도 인텐트 태그 의도명 意图 意圖 意図 タグ",
    # These name an intent in a data set, but a heading over many answers in an FAQ.
    CATEGORY: "label labels labeltext class category topic tags kategorie thema categorie sujet theme categoria tema "
    "kategoria etiqueta категория тема 라벨 레이블 분류 카테고리 주제 구분 유형 标签 標籤 分类 分類 "
    "类别 類別 主题 カテゴリ",
    TITLE: "title titel titre titulo titolo 제목 标题 標題",
    LANGUAGE: "language lang locale sprache langue idioma lingua язык 언어 语言 語言 言語",
    SETTINGS: "mynasettings",
}
# These hold the question only where no column has a plainer name for it.
_VAGUE = "text texts sentence message input texte texto testo tekst текст 문장 텍스트 文本 句子"


class Column(NamedTuple):
    place: int
    heading: str
    role: str
    language: str = ""
    is_list: bool = False
    is_vague: bool = False


def columns_of(header: list[str]) -> list[Column]:
    """Every column that has a heading. Its role is "" when Myna does not use it."""
    columns = [_column(place, heading.strip()) for place, heading in enumerate(header) if heading.strip()]
    if any(column.role == QUESTION and not column.is_vague and not column.is_list for column in columns):
        return [column._replace(role="") if column.is_vague else column for column in columns]
    return columns


def _column(place: int, heading: str) -> Column:
    """`Question 2` is a question, and `Answer (ko)` is an answer in Korean."""
    words = _words(heading[:60])
    name, language = "".join(words), ""
    if name not in _ROLES:
        bare = re.sub(r"(?<=\D)\d+$", "", name)
        language = language_named("-".join(words[1:]))
        # "Question ID" is not in Indonesian, nor "Answer No." in Norwegian.
        name, language = (words[0], language) if language and words[-1] not in ("id", "no") else (bare, "")
        if name not in _ROLES and "(" in heading[1:]:
            return _column(place, heading.partition("(")[0])._replace(heading=heading)
    role = _ROLES.get(name, "")
    return Column(place, heading, role, language, name in _LIST_NAMES, name in _VAGUE_NAMES)


def _words(text: str) -> list[str]:
    """In lower case and without accents."""
    letters = (char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", "".join(letters))


_LIST_NAMES = set(_words(_QUESTION_LISTS))
_VAGUE_NAMES = set(_words(_VAGUE))
_ROLES = {name: role for role, names in (*_NAMES.items(), (QUESTION, _VAGUE)) for name in _words(names)}
