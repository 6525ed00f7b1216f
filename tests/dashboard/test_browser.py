"""The scripts and the layout, in headless Chromium."""

import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.dashboard.server import serving
from bot.sessions import issue_link
from bot.store import browsing
from bot.store.records import Visitor
from bot.training.trainer import Trainer
from tests.dashboard.test_pages import MARKUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed (Debian: apt install chromium)")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, bot):
    """Signed in. A script's error, or anything that the content security policy blocks, fails the test."""
    faults = []
    with serving(bot.app, 0) as port, browser.new_context(base_url=f"http://127.0.0.1:{port}", locale="en") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: faults.extend([line.text] * ("Content Security Policy" in line.text)))
        page.goto(issue_link(bot.app.db, Visitor.operator()))
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")
        yield page
    assert faults == []


def ask(bot, count):
    for number in range(count):
        bot.guesses(f"qwzx {number}", "refund", "hours", decision="unknown")
        bot.member.says(f"qwzx {number}")


def hold(page, address):
    """Delays the next request, until what this returns is called."""
    held = []
    page.route(address, lambda route: held.append(route), times=1)

    def let_through():
        for _ in range(1000):
            if held:
                return held[0].continue_()
            page.wait_for_timeout(20)
        raise AssertionError(f"Nothing asked for {address}")

    return let_through


def labels(bot):
    return sorted(message.label for message in bot.log() if message.label)


def test_keys_label_skip_reword_and_undo(bot, page):
    ask(bot, 5)
    page.goto("/inbox")
    waiting, current = page.locator("#waiting"), page.locator(".current .said")
    page.keyboard.type("1o")
    third = current.inner_text()
    page.keyboard.type("2u")
    expect(page.locator("#note")).to_contain_text(f"Undone: the labelling of “{third}”")
    expect(page.locator("#note .undo")).to_contain_text("as Off-topic")
    expect(current).to_have_text(third)
    assert labels(bot) == ["oos", "refund"]

    page.keyboard.type("srsome other words\n2")
    expect(waiting).to_have_text("1")
    assert [message.label for message in bot.log() if message.rewording == "some other words"] == ["hours"]

    last = current.inner_text()
    page.keyboard.type("ashiping\n")
    expect(page.locator("#note")).to_contain_text("The nearest are: shipping")
    expect(current).to_have_text(last)
    page.locator(".current [name=typed]").fill("shipping")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    expect(waiting).to_have_text("0")
    assert labels(bot) == ["hours", "oos", "refund", "shipping"]


def test_many_are_labelled_at_once_and_the_queue_refills(bot, page):
    ask(bot, 33)
    page.goto("/inbox")
    page.keyboard.type("x")
    page.get_by_label("Select all").check()
    page.keyboard.type("ahours\n")
    expect(page.locator(".card:visible")).to_have_count(3)
    assert labels(bot) == ["hours"] * 30
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card:visible")).to_have_count(33)
    assert labels(bot) == []
    page.get_by_role("button", name="Redo").click()
    expect(page.locator("#waiting")).to_have_text("3")
    assert labels(bot) == ["hours"] * 30


def test_a_double_click_labels_one_question_and_a_stale_card_none(bot, page):
    ask(bot, 3)
    page.goto("/inbox")
    page.locator(".guess").first.dblclick(delay=30)
    expect(page.locator("#waiting")).to_have_text("2")
    number = page.locator(".current").get_attribute("id")[1:]
    bot.moderator.says(f"/label {number} shipping")
    page.keyboard.type("1")
    expect(page.locator("#note")).to_contain_text("has changed since this page was opened")
    assert labels(bot) == ["refund", "shipping"]


def test_a_selection_takes_the_keys_and_its_rewordings(bot, page):
    ask(bot, 5)
    page.goto("/inbox")
    page.keyboard.type("rsome other words\nxjxa9 to")
    page.locator("#bulk").get_by_role("button", name="When are you open?").click()
    page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_have_text("3")
    assert {one.rewording for one in bot.log() if one.label == "hours"} == {"some other words", None}
    page.keyboard.type("x")
    expect(page.locator("#bulk [name=typed]")).to_have_value("")
    page.keyboard.type("jxo")
    expect(page.locator("#waiting")).to_have_text("1")
    assert labels(bot) == ["hours", "hours", "oos", "oos"]


def test_undo_takes_back_a_skip_and_gets_past_a_forgotten_member(bot, page):
    ask(bot, 1)
    (other := bot.person("4")).says("vbnk")
    page.goto("/inbox")
    page.locator("#m1").press("s")
    page.keyboard.type("o")
    expect(page.locator("#note")).to_contain_text("Off-topic")
    other.presses(other.says("/forget"), "Yes")
    page.keyboard.type("uu")
    expect(page.locator("#note")).to_contain_text("Back in the inbox")
    assert bot.app.review.skipped(Visitor.operator().person) == []


def test_a_late_refusal_leaves_the_cursor_where_it_is(bot, page):
    ask(bot, 2)
    for number in (1, 2):
        bot.moderator.says(f"/label {number} hours")
    let_through = hold(page, "**/labels/reword")
    page.goto("/inbox/reword")
    page.keyboard.type("qwzx 1\nwhen can ")
    let_through()
    expect(page.locator(".refusal")).to_contain_text("member's own words")
    page.keyboard.type("I come\n")
    expect(page.locator("#note")).to_contain_text("Reworded “qwzx 0”")
    assert [message.rewording for message in bot.log()] == ["when can I come", None]


def test_a_key_does_not_label_the_wrong_card_while_an_undo_is_slow(bot, page):
    ask(bot, 2)
    page.goto("/inbox")
    page.keyboard.type("1")
    expect(page.locator("#waiting")).to_have_text("1")
    let_through = hold(page, "**/labels/undo/*")
    page.keyboard.type("u2aopen")
    let_through()
    expect(page.locator("#waiting")).to_have_text("2")
    expect(page.locator(":focus")).to_have_value("open")
    assert labels(bot) == []


def test_a_topic_becomes_an_intent_without_its_stray_and_no_second_undo_removes_it(bot, page):
    for text in ("parking for my zeppelin", "parking for a zeppelin", "zeppelin parking fines"):
        bot.guesses(text, "hours", decision="unknown")
        bot.member.says(text)
    page.goto("/inbox/topics")
    page.get_by_label("fines").uncheck()
    page.get_by_role("button", name="Make an intent").click()
    page.locator("[name=patterns]").fill("Where do airships moor?")
    page.locator("[name=response]").fill("On the **roof**.")
    expect(page.locator("#preview .bubble b")).to_have_text(["roof", "roof"])
    page.get_by_role("button", name="Add intent").dblclick()
    expect(page.locator("#note")).to_contain_text("Added the intent")
    expect(page.locator(".current")).to_contain_text("fines")
    page.keyboard.type("ouuy")
    expect(page.locator("#note")).to_contain_text("Redone")
    assert [message.label for message in bot.log()] == ["where_do_airships_moor"] * 2 + ["oos"]
    assert "where_do_airships_moor" in bot.app.kb.current.faq.intents


def test_try_it_mends_a_miss_in_one_click(bot, page):
    bot.guesses("qwzx", "refund", decision="unknown")
    page.goto("/intents/try?text=qwzx")
    page.get_by_role("button", name="how do I get a refund").click()
    expect(page.locator(".bubble").first).to_have_text("Refunds take three days.")
    assert bot.member.says("qwzx").text == "Refunds take three days."


def test_a_search_goes_on_by_itself_and_its_finds_can_be_labelled(bot, page, monkeypatch):
    ask(bot, 6)
    monkeypatch.setattr(browsing, "STRETCH", 2)
    monkeypatch.setattr(browsing, "PATIENCE", 0)
    page.goto("/conversations?q=qwzx+0")
    page.locator("#m1 summary").click()
    page.locator("#m1 [name=rewording]").fill("some other words")
    page.locator("#m1 [name=typed]").fill("shiping")
    page.keyboard.press("Enter")
    expect(page.locator("#note")).to_contain_text("The nearest are: shipping")
    expect(page.locator("#m1 [name=rewording]")).to_have_value("some other words")
    page.get_by_role("button", name="Off-topic").click()
    expect(page.get_by_text("Label: Off-topic")).to_be_visible()
    page.goto("/conversations?q=zeppelin")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_the_editor_always_has_room_for_another_answer(bot, page):
    page.goto("/intents/edit?tag=refund")
    for text in ("Soon.", "Very soon."):
        page.get_by_role("textbox", name="Answer", exact=True).last.fill(text)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#note")).to_contain_text("Saved")
    assert bot.app.kb.current.faq.intents["refund"].responses[""] == ("Refunds take three days.", "Soon.", "Very soon.")


def test_a_retrain_shows_its_steps_and_then_its_verdict(page, monkeypatch):
    train, steps = Trainer.train_apart, threading.Semaphore(0)

    def train_in_steps(trainer, author, mode):
        steps.acquire(timeout=30)
        trainer._tell_step("Saving the model")
        steps.acquire(timeout=30)
        return train(trainer, author, mode)

    monkeypatch.setattr(Trainer, "train_apart", train_in_steps)
    page.goto("/models")
    page.get_by_role("button", name="Retrain").click()
    for shown in ("Training a new model", "Saving the model"):
        expect(page.get_by_text(shown)).to_be_visible()
        steps.release()
    expect(page.get_by_text("Model 2 is live")).to_be_visible()


def test_pages_fit_a_phone_and_every_control_has_a_name(bot, page):
    bot.member.says(MARKUP + "long" * 100)
    page.set_viewport_size({"width": 320, "height": 640})
    unnamed = """[...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
        .filter((field) => !field.labels.length && !field.matches("[aria-label], [aria-labelledby]")).length"""
    intents = "/intents", "/intents/edit?tag=hours", "/intents/try?text=hello"
    for address in ("/", "/inbox", "/conversations", *intents, "/models"):
        page.goto(address)
        assert page.evaluate(f"[document.documentElement.scrollWidth, {unnamed}]") == [320, 0], address
