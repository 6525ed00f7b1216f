import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from bot import dashboard
from bot.dashboard import charts
from bot.errors import UserError
from bot.i18n import Catalogue
from bot.training import retraining
from bot.training.trainer import Trainer
from nlp.labelling.gate import Verdict
from tests.dashboard.browsing import SITE, Tab

MARKUP = "<img src=x> **b** {{ 1 }} \"'&amp;"
PAGES = [
    *("/", "/?days=1", "/inbox", "/inbox/topics", "/inbox/reword", "/conversations", "/conversations?q=zzz", "/models"),
    *("/intents", "/intents/new", "/intents/edit?tag=hours", "/intents/history", "/intents/transfer"),
    *(
        "/inbox/skipped",
        "/intents/try",
        "/intents/try?text=refund",
        "/intents/try?text=%3F%00",
        "/intents?q=%00&page=9",
    ),
]


def test_every_page_opens_empty_and_full_in_each_language(bot, admin):
    assert {admin.open(address).status for address in PAGES} == {200}
    for text in ("refund my order", "qwzx", "vbnk"):
        bot.member.says(text)
    bot.admin.says("/label 2 hours")
    bot.admin.says("/teach hours | All day.")
    for language, inbox in (("en", "Inbox"), ("ko-KR,en;q=0.5", "검토함"), ("fr,zh-CN;q=0.8", "待审核")):
        admin.client.headers["Accept-Language"] = language
        assert [address for address in PAGES if inbox not in admin.open(address)] == []


def test_a_bad_address_gets_a_page_that_says_so(moderator):
    for address in ("/?days=x", "/?days=99999", "/conversations?kind=x", "/intents/new?message=9", "/intents/edit"):
        assert moderator.open(address).status == 400 and "That didn't work" in moderator.page
    assert "no longer exists" in moderator.open("/intents/edit?tag=gone")
    assert moderator.open(f"/conversations?before={10**30}").status == 200


def test_a_chosen_language_beats_the_browsers(moderator):
    moderator.open("/models")
    assert "정확도" in moderator.follow("한국어")


def test_an_operator_overrides_a_phrase(community, tmp_path):
    (tmp_path / "locales").mkdir()
    (tmp_path / "locales" / "en.toml").write_text('[web]\ninbox = "<To do>"')
    assert "<To do>" in Tab.of(community(dashboard={"public_url": SITE}).moderator).page


def test_every_phrase_that_is_named_exists():
    sources = [
        path.read_text("utf-8")
        for path in Path(dashboard.__file__).parent.rglob("*")
        if path.suffix in (".py", ".html")
    ]
    phrases = Catalogue().words().phrases
    sections = "|".join({key.partition(".")[0] for key in phrases})
    named = set(re.findall(rf"""["']((?:{sections})\.[a-z_]*[a-z])["']""", "".join(sources)))
    assert len(named) > 100 and {key for key in named - phrases.keys() if not key.endswith(".html")} == set()


def test_what_people_wrote_stays_text(bot):
    bot.member.says(MARKUP)
    tab = Tab.of(bot.person("2", name=MARKUP))
    for address in ("/", "/inbox", "/conversations", "/intents/new?message=1"):
        page = tab.open(address)
        assert page.text.count(MARKUP) == 2 and "<img src=x" not in page.response.text


def test_the_overview_counts_by_platform(bot, moderator):
    for verdict in ("Helped", "Helped", "Wrong"):
        bot.member.presses(bot.member.says("refund my order"), verdict)
    bot.person("4", "discord").says("qwzx vbnk")
    page = moderator.open("/")
    assert "Questions 4" in page and "Answered 75%" in page and "Helped 67%" in page and "refund 3" in page
    assert "Telegram 3 100% 67%" in page and "Discord 1 0% –" in page and "qwzx vbnk 1" in page


@given(st.integers(0, 10**9))
def test_a_charts_scale_holds_its_largest_bar_and_wastes_little(largest):
    top = charts.ceiling(largest)
    assert largest <= top <= max(2 * largest, 2) and top % 2 == 0


def test_an_admin_retrains_and_rolls_back_once(bot, admin):
    bot.admin.says("zyx opening times of the shop")
    bot.admin.says("/label 1 hours")
    admin.open("/models")
    admin.press("Retrain")
    bot.settle()
    page = admin.open("/models")
    assert "Model 2 is live" in page and "1 from labels" in page
    assert "Model 1 is live again" in admin.press("Roll back to model 1") and "Model 2 is live" not in admin.page
    assert admin.post("/models/rollback/2").status == 400


def test_a_moderator_may_look_but_not_retrain(moderator):
    assert "Retrain" not in moderator.open("/models")
    assert moderator.post("/models/retrain").status == moderator.post("/models/rollback/1").status == 403


def test_a_refusal_is_shown_and_can_be_overridden(bot, admin, monkeypatch):
    monkeypatch.setattr(retraining, "judge", lambda *_, **__: Verdict(accepted=False))
    admin.post("/models/retrain")
    bot.settle()
    assert "The latest model was refused" in admin.open("/models")
    admin.press("Retrain, and go live anyway")
    bot.settle()
    assert bot.app.kb.current.model.version == 2


def test_a_failure_is_shown_until_a_model_goes_live(bot, admin, monkeypatch):
    def fail(*_):
        raise UserError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "train_apart", fail)
        admin.post("/models/retrain")
        bot.settle()
    assert "The disk is full." in admin.open("/models")
    bot.admin.says("/retrain")
    bot.settle()
    assert "The disk is full." not in admin.open("/models")
