import time

import pytest

from adapters.base import Chat
from bot.dashboard.server import serving
from bot.errors import UserError
from bot.settings import DashboardSettings, load_settings
from tests.bot.community import GROUP
from tests.dashboard.browsing import KEY, SITE, Tab, link_for

PAGES = "/", "/inbox", "/intents", "/intents/download/faq.csv", "/conversations", "/models", "/models/progress"
FORMS = "/labels", "/inbox/skip", "/intents/new", "/intents/transfer", "/intents/history/1/undo", "/models/retrain"


def pass_time(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_nothing_opens_without_a_sign_in(bot):
    tab = Tab(bot)
    assert {tab.open(address).status for address in PAGES} == {401}
    assert {tab.client.post(address).status_code for address in FORMS} == {401}
    assert "/dashboard" in tab.open("/")


def test_a_link_outlasts_a_preview_and_signs_in_once(bot):
    link, first, second = link_for(bot.moderator), Tab(bot), Tab(bot)
    assert second.client.head(link).status_code == second.open(link).status == 200
    assert second.client.get("/").status_code == 401
    first.open(link)
    page = first.press("Sign in")
    assert "Overview" in page
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(page.response.history[0].headers["set-cookie"].split("; "))
    assert "has been used" in second.press("Sign in")
    assert "Overview" in first.open(link)


def test_a_double_click_signs_in_but_only_from_the_same_page(bot, monkeypatch):
    link, tab, other = link_for(bot.moderator), Tab(bot), Tab(bot)
    page = tab.open(link)
    other.open(link)
    for seconds, status in ((0, 200), (1, 200), (300, 401)):
        pass_time(monkeypatch, seconds)
        tab.page = page
        tab.client.cookies.clear()  # The browser dropped the answer to the click before.
        assert tab.press("Sign in").status == status
        assert other.client.post(link).status_code == 401


def test_no_link_is_sent_to_a_dashboard_that_is_not_there(bot, monkeypatch):
    with serving(bot.app, 0):
        assert SITE in bot.moderator.says("/dashboard")
    assert "not running" in bot.moderator.says("/dashboard")
    link_for(bot.moderator)
    pass_time(monkeypatch, 31)  # It has crashed.
    assert "not running" in bot.moderator.says("/dashboard")


def test_links_and_sessions_expire(bot, moderator, monkeypatch):
    link = link_for(bot.admin)
    pass_time(monkeypatch, 16 * 60)
    assert (Tab(bot).open(link).status, moderator.open("/").status) == (401, 200)
    pass_time(monkeypatch, 7 * 24 * 3600)
    assert moderator.open("/").status == 401


def test_the_database_holds_no_token(bot, moderator):
    tokens = link_for(bot.admin).rpartition("/")[2], moderator.client.cookies["myna_session"]
    stored = b"".join(path.read_bytes() for path in bot.settings.data_dir.glob("myna.db*"))
    assert b"session:" in stored and not any(token.encode() in stored for token in tokens)


def test_signing_out_ends_the_session_itself(moderator):
    cookies = dict(moderator.client.cookies)
    assert moderator.press("Sign out").status == 401
    moderator.client.cookies.update(cookies)
    assert moderator.open("/").status == 401


def test_only_moderators_get_a_link_and_never_in_a_group(bot):
    assert "only this bot's moderators" in bot.member.says("/dashboard")
    link_for(bot.moderator)
    assert bot.moderator.at(GROUP).says("/dashboard").mode == "private"


def test_without_a_public_address_the_command_says_so(community):
    assert "public_url" in community().moderator.says("/dashboard")


def test_a_removed_moderator_is_shut_out_at_once(bot):
    bot.admin.says("/mod add 3")
    tab = Tab.of(bot.member)
    assert tab.open("/inbox").status == 200
    bot.admin.says("/mod remove 3")
    assert tab.open("/inbox").status == 403


def test_making_someone_a_moderator_again_revives_no_session(bot):
    bot.admin.says("/mod add 3")
    tab, link = Tab.of(bot.member), link_for(bot.member)
    bot.admin.says("/mod remove 3")
    bot.admin.says("/mod add 3")
    assert tab.open("/inbox").status == Tab(bot).open(link).status == 401


def test_discord_is_asked_whether_a_role_is_still_held(bot, monkeypatch):
    bot.outbox.roles = lambda *_: ("77",)
    tab = Tab.of(bot.person("9", "discord", roles=("77",)).at(Chat("5", community="6")))
    assert tab.open("/").status == 200
    bot.outbox.roles = lambda *_: ()
    pass_time(monkeypatch, 31)
    assert tab.open("/").status == 403


def test_a_role_that_cannot_be_checked_counts_for_an_hour(bot, monkeypatch):
    bot.outbox.roles = lambda *_: None
    tab = Tab.of(bot.person("9", "discord", roles=("77",)).at(Chat("5", community="6")))
    assert tab.open("/").status == 200
    pass_time(monkeypatch, 3601)
    assert "can't be checked just now" in tab.open("/") and tab.page.status == 503
    bot.outbox.roles = lambda *_: ("77",)
    assert tab.open("/").status == 200


def test_a_form_needs_its_own_sessions_token(bot, moderator, admin):
    bot.member.says("qwzx vbnk")
    moderator.open("/inbox")
    others = admin.open("/inbox").forms[0].fields["csrf"]
    for token in ("", "é", others):
        moderator.open("/inbox")
        assert moderator.press("Off-topic", csrf=token).status == 403
    moderator.open("/inbox")
    moderator.client.headers["Sec-Fetch-Site"] = "same-site"
    assert moderator.press("Off-topic").status == 403
    assert bot.log()[0].label is None


def test_only_known_host_names_are_served(bot):
    client = Tab(bot).client
    hosts = {"localhost:8080": 200, "[::1]:8080": 200, "myna.example.org": 200, "other.example": 400, "[": 400, "": 400}
    assert {host: client.get("/healthz", headers={"Host": host}).status_code for host in hosts} == hosts


def test_every_response_has_a_content_security_policy(moderator):
    for address in ("/", "/nowhere", "/static/page.js"):
        assert "default-src 'self'" in moderator.client.get(address).headers["content-security-policy"]


def test_the_way_back_stays_on_this_site(moderator):
    for back in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        answer = moderator.client.get("/language/en", params={"back": back}, follow_redirects=False)
        assert answer.headers["location"] == "/"


@pytest.mark.parametrize("headers", [{"Authorization": f"Bearer {KEY}"}, {"X-API-Key": KEY}])
def test_the_api_classifies_and_logs_nothing(bot, headers):
    client = Tab(bot).client
    answer = client.post("/api/classify", json={"text": "Refund my order!"}, headers=headers)
    guess = {"intent": "refund", "confidence": 1, "decision": "answer", "suggestions": [], "also": []}
    assert answer.json() == {"text": "Refund my order!"} | guess
    assert client.post("/api/classify", json={"text": ""}, headers=headers).json()["decision"] == "unknown"
    for body in (b"", b"{", b"[]", b'{"text": 1}', b"\xff", b'{"text": "%s"}' % (b"a" * 20_001)):
        assert client.post("/api/classify", content=body, headers=headers).status_code == 422
    assert client.post("/api/classify", content=b" " * 4_000_001, headers=headers).status_code == 413
    assert bot.log() == []


def test_the_api_refuses_all_but_its_key(moderator):
    for headers in ({}, {"X-API-Key": "wrong"}, {"Authorization": "Bearer"}, {"X-API-Key": "é".encode()}):
        assert moderator.client.post("/api/classify", content=b"{", headers=headers).status_code == 401


def test_with_no_key_set_the_api_is_off(community):
    client = Tab(community(dashboard={"public_url": SITE})).client
    assert client.post("/api/classify", json={"text": "hi"}, headers={"X-API-Key": ""}).status_code == 401


def test_openapi_describes_the_api_alone(bot):
    paths = Tab(bot).client.get("/openapi.json").json()["paths"]
    assert paths.keys() == {"/api/classify", "/healthz"}
    assert paths["/api/classify"]["post"]["requestBody"]["content"]["application/json"]["schema"]["required"] == [
        "text"
    ]


def test_health_follows_the_parts_and_names_none(bot):
    tab = Tab(bot)
    assert (tab.open("/healthz").status, tab.page.text) == (200, "ok")
    bot.app.db.writable = False
    assert (tab.open("/healthz").status, tab.page.text) == (503, "unhealthy")


def test_a_public_address_must_be_a_whole_site(tmp_path):
    assert DashboardSettings(public_url="https://Myna.example.org/").public_url == SITE
    for address in ("myna.example.org", "https://example.org/myna"):
        (config := tmp_path / "config.toml").write_text(f'[dashboard]\npublic_url = "{address}"')
        with pytest.raises(UserError, match=r"dashboard\.public_url: this must look like"):
            load_settings(config)
