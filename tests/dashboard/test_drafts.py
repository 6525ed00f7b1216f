from contextlib import closing

from tests.dashboard.browsing import SITE, Tab
from tests.fakes.assistant import Assistant


def test_drafts_are_pasted_read_removed_and_brought_back(admin, moderator):
    assert "intent: hours" in admin.open("/intents/drafts")
    page = admin.press("Add the drafts", reply="Sorry, I can't.")
    assert page.status == 400 and "found no drafts" in page and "Sorry, I can't." in page
    page = admin.press("Add the drafts", reply='"<b>staffed</b>\r\nafter dusk?",hours\r\ndo you sell parrots,oos')
    assert "<b>staffed</b> after dusk?" in page and "near miss do you sell parrots" in page
    moderator.open("/intents/drafts")
    page = moderator.press("Remove")
    assert "staffed" not in page and "parrots" in page
    assert "staffed" in moderator.press("Undo")
    assert {moderator.post(f"/intents/drafts/{action}").status for action in ("remove", "start", "paste")} == {403}
    assert "parrots" not in admin.press("Remove all drafts")
    assert "drafted wordings" in admin.open("/intents/history")


def test_the_button_asks_the_assistant(community):
    with closing(Assistant({"hours": ["staffed after dusk?"]})) as assistant:
        bot = community(dashboard={"public_url": SITE}, assistant=assistant.settings)
        admin = Tab.of(bot.admin)
        admin.open("/intents/drafts")
        admin.press("Draft wordings")
        bot.settle()
    page = admin.open("/intents/drafts")
    assert "staffed after dusk?" in page and "wrote nothing usable: 2" in page
