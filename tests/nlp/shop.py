"""A small shop's FAQ, and the models trained on it."""

from functools import cache

from nlp.classifier import Classifier
from nlp.faq.intents import Example
from nlp.settings import ModelSettings
from nlp.training import train

DEFAULTS = ModelSettings()
SPELLING_ONLY = ModelSettings(encoder="none")


def examples(**texts):
    return [Example(text, tag) for tag, lines in texts.items() for text in lines.split("|")]


FAQ = examples(
    greeting="hi|hello|hey there|good morning",
    thanks="thanks|thank you|that helped, thanks|much appreciated",
    hours="what are your opening hours?|when are you open?|are you open on sunday?|what time does the shop close?",
    refund="how do I get a refund?|I want my money back|can I return this?|refund my order",
    shipping="where is my parcel?|track my delivery|my package is late|when will my order arrive?",
    password="reset my password|I forgot my password|I cannot log in|how do I change the password?",
)
KOREAN_FAQ = examples(
    영업="영업 시간이 어떻게 되나요|몇 시에 문을 열어요|일요일에도 가게 여나요|가게는 언제 닫아요",
    환불="환불은 어떻게 하나요|돈을 돌려받고 싶어요|이거 반품 되나요|주문 환불 부탁드려요",
    배송="택배가 어디쯤 왔나요|배송 조회 하고 싶어요|물건이 아직 안 왔어요|주문한 상품 언제 도착해요",
    비밀번호="비밀번호 재설정 방법|비밀번호를 잊어버렸어요|로그인이 안 돼요|암호 바꾸고 싶어요",
)


@cache
def archive(settings=DEFAULTS, faq=tuple(FAQ)):
    return train(faq, settings)


@cache
def model(settings=DEFAULTS, faq=tuple(FAQ)):
    return Classifier(archive(settings, faq), settings)


def answer(classifier, text):
    """The tag that is answered, if any."""
    [guess] = classifier.classify([text])
    return guess.tag if guess.decision == "answer" else None
