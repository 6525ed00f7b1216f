"""An answer's places, last day and files, in the editor and the API."""

from adapters.base import LARGEST_FILE
from tests.bot.community import GROUP
from tests.dashboard.browsing import KEY


def classify(tab, text):
    return tab.client.post("/api/classify", json={"text": text}, headers={"X-API-Key": KEY}).json()


def test_the_editor_sets_both_and_the_api_then_withholds_the_intent(bot, moderator):
    moderator.open("/intents/edit", tag="refund")
    assert "only in: -100, 7" in moderator.press("Save", only_in="-100 7", until="2099/3/31")
    assert bot.app.kb.current.faq.intents["refund"].until == "2099-03-31"
    assert "Refunds" in bot.member.at(GROUP).says("refund my order")
    assert "some places" in moderator.open("/intents") and "until 2099" in moderator.open(
        "/intents/try", text="refund my order"
    )
    moderator.open("/intents/edit", tag="refund")
    found = classify(moderator, "refund my order")
    assert (found["intent"], found["decision"], found["suggestions"]) == ("", "unknown", [])
    moderator.press("Save", only_in="")
    assert classify(moderator, "refund my order")["intent"] == "refund"


def test_an_unreadable_value_is_refused_and_what_was_typed_stays(bot, moderator):
    moderator.open("/intents/edit", tag="refund")
    for typed in ({"only_in": "the shop"}, {"only_in": "", "until": "next week"}):
        page = moderator.press("Save", response=["Soon.", ""], **typed)
        assert page.status == 400 and "Soon." in page
    assert not bot.app.kb.current.faq.intents["refund"].limited


def test_a_picture_is_uploaded_with_an_edit_or_a_new_intent(bot, moderator):
    moderator.open("/intents/edit", tag="refund")
    assert "10 MB" in moderator.press("Save", files={"file": ("a.png", bytes(LARGEST_FILE + 1))})
    assert "Saved" in moderator.press("Save", files={"file": ("환불 표.png", b"a table")})
    moderator.open("/intents/new")
    moderator.press("Add intent", files={"file": ("map.pdf", b"a map")}, patterns="where to park", response="Behind.")
    for question, data in (("refund my order", b"a table"), ("where to park", b"a map")):
        assert [file.data for file in bot.member.says(question).reply.files] == [data]
