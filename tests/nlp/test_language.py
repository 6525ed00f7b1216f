import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.language import in_language, languages
from tests.nlp.faq.samples import quick


@pytest.mark.parametrize(
    ("message", "locale", "best"),
    [
        ("How do I join?", "ko", "en"),
        ("가입은 어떻게 해요?", "en-US", "ko"),
        ("Discord Nitro 환불", "", "ko"),
        ("what does 안녕 mean in this song", "", "en"),
        ("怎么加入？", "en", "zh"),
        ("怎麼加入？", "zh-TW", "zh-tw"),
        ("参加方法を教えて", "zh", "ja"),
        ("Как вступить?", "", "ru"),
        ("Як приєднатися?", "uk", "uk"),
        ("¿Dónde está la tienda?", "", "es"),
        ("Wie kann ich beitreten?", "en", "de"),
        ("Wat is de prijs?", "nl", "nl"),
        ("Wat is de prijs?", "", "nl"),
        ("Kde je moje objednávka?", "", "cs"),
        ("Gdzie jest moja paczka?", "en", "pl"),
        ("Where is my order?", "nl", "en"),
        ("is it open today", "nl", "en"),
        ("quanto custa", "pt", "pt"),
        ("Скільки коштує доставка?", "", "uk"),
        ("hola", "", "es"),
        ("cant log in pls hlp", "", "en"),
        ("im not sure", "", "en"),
        ("pokémon raid", "", "en"),
        ("crash on start\nat de.la.Que(les.js:12) /usr/local/est", "", "en"),
        ("it fails\n```\nFehler: Die Datei wurde nicht gefunden\n```", "", "en"),
        ("refund", "ko", "en"),
        ("reembolso", "pt_BR", "pt-br"),
        ("👍 123", "ko", "ko"),
        ("/faq @myna_bot https://example.org/how-is-the", "zh", "zh"),
    ],
)
def test_the_message_decides_the_language_and_else_the_client(message, locale, best):
    assert languages(message, locale)[0] == best


@pytest.mark.parametrize(
    ("versions", "wanted", "chosen"),
    [
        (["en", "ko"], ["fr", "ko"], "ko"),
        (["en", "zh"], ["zh-tw"], "zh"),
        (["en", "pt-br"], ["pt"], "pt-br"),
        (["zh", "zh-tw"], ["zh-tw", "zh"], "zh-tw"),
        (["en", ""], ["fr"], ""),
        (["ko", "en"], ["fr"], "en"),
        (["ko", "zh"], ["fr"], "ko"),
        ([], ["en"], None),
    ],
)
def test_the_nearest_version_is_chosen(versions, wanted, chosen):
    assert in_language({code: code for code in versions}, wanted) == chosen


@quick
@given(st.text(), st.sampled_from(["en", "ko", "pt"]))
def test_the_clients_language_is_always_a_candidate_and_none_stands_twice(message, locale):
    found = languages(message, locale)
    assert locale in found
    assert len(set(found)) == len(found)
