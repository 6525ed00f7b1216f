import json
import logging
import time
from contextlib import closing

import pytest

from bot.serving.scheduler import Scheduler
from bot.store import models
from bot.teaching import assistant as client
from bot.teaching import drafts, editing, history
from bot.teaching.history import AT_THE_TERMINAL
from bot.teaching.transfer import exportable
from tests.bot.community import FAQ, GROUP
from tests.fakes.assistant import KEY, Assistant, completion
from tests.installed import Installation

DRAFTS = {
    "hours": ["is the shop staffed after dusk", "can I drop by after dusk today"],
    "refund": ["please reimburse my purchase", "reimburse me, it broke"],
    "shipping": ["the courier never came", "courier lost the box"],
    "wifi": ["wireless password please"],
}


@pytest.fixture
def assistant(monkeypatch):
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    with closing(Assistant(DRAFTS)) as assistant:
        yield assistant


@pytest.fixture
def helped(community, assistant):
    return community(assistant=assistant.settings)


def stored(bot):
    found = {}
    for text, tag in bot.app.kb.refresh().index.drafts:
        found.setdefault(tag, []).append(text)
    return found


def run(bot):
    return bot.app.drafter.run(AT_THE_TERMINAL, len)


def by_itself(bot):
    bot.settle()
    bot.app.drafter.draft_if_due()
    while bot.app.drafter._unasked.busy:
        time.sleep(0.01)
    bot.settle()


def test_drafts_train_but_are_not_matched_shown_or_exported(helped):
    assert "admins can do that" in helped.moderator.says("/draft")
    assert "intents: 3" in helped.admin.says("/draft")
    assert "6 wordings for 3 intents" in helped.told()
    knowledge = helped.app.kb.refresh()
    with helped.app.db.read() as connection:
        learned = models.examples_of(connection, knowledge.model.version)
    assert sum(example.drafted for example in learned) == 6
    assert knowledge.understand(["a courier lost my box"])[0].tag == "shipping"
    assert knowledge.known("the courier never came") is None
    assert "courier" not in repr([helped.member.says("/faq"), helped.member.says("/faq courier").buttons])
    assert "courier" not in repr(exportable(helped.app.kb)) + helped.file.read_text()
    helped.admin.presses(helped.told(), "Undo")
    assert not stored(helped)


def test_only_the_faq_is_sent(community, assistant):
    bot = community(assistant=assistant.settings, telegram={"train_on_messages": True})
    bot.member.says("zyxsecret opening times")
    bot.admin.says("/label 1 hours")
    run(bot)
    assert "From 9 to 5" in (sent := json.dumps(assistant.requests)) and "zyxsecret" not in sent


def test_new_and_changed_intents_are_drafted_by_themselves_and_removed_drafts_stay_away(helped, assistant):
    by_itself(helped)
    helped.admin.says("/teach wifi | Ask at the desk. | what is the wifi code")
    by_itself(helped)
    assistant.drafts = DRAFTS | {"refund": ["I would like store credit"]}
    helped.admin.says("/teach refund | Only as store credit.")
    by_itself(helped)
    assert assistant.asked[:3] == ["hours", "refund", "shipping"] and assistant.asked[-1] == "refund"
    assert stored(helped)["refund"] == ["I would like store credit"]
    helped.admin.says("/draft clear")
    asked = assistant.asked
    by_itself(helped)
    assert assistant.asked == asked and not stored(helped)


@pytest.mark.parametrize(
    ("failures", "told"),
    [
        ([(429, {"error": {"message": "Slow down"}}, {"Retry-After": 3600})], "error 429 (Slow down)"),
        ([(503, "<html>", {})] * 3, "error 503"),
        ([(401, {"error": f"bad key {KEY}"}, {})], "bad key [hidden]"),
        ([(200, "<html>Welcome</html>", {})], "OpenAI-compatible"),
        ([(307, "", {"Location": "/elsewhere"})], "error 307"),
        ([lambda: time.sleep(1.5)], "within 1 seconds"),
    ],
)
def test_a_failure_is_named_and_the_next_run_goes_on(community, assistant, failures, told, caplog):
    caplog.set_level(logging.DEBUG)
    bot = community(assistant=assistant.settings | {"seconds": 1})
    assistant.script = [None, *failures]
    bot.admin.says("/draft")
    assert told in bot.told() and KEY not in bot.told().text + caplog.text
    assert list(stored(bot)) == ["hours"]
    assert not run(bot).failure and assistant.asked.count("hours") == 1 and len(stored(bot)) == 3


def test_a_passing_limit_and_a_refused_option_are_got_over(helped, assistant):
    assistant.script = [(429, {}, {"Retry-After": 0}), (400, {"error": {"message": "Unsupported: max_tokens"}}, {})]
    assert len(run(helped).added) == 6


def test_nonsense_changes_nothing_and_a_cut_off_line_is_left_out(helped, assistant):
    assistant.script = [(200, completion("As a language model, I love shops."), {})] * 3
    assert "larger model" in run(helped).failure and not stored(helped)
    assistant.script = [(200, completion("staffed after dusk?,hours\nand at dawn,hours", "length"), {})]
    run(helped)
    assert stored(helped)["hours"] == ["staffed after dusk?"]


def test_an_interrupted_run_resumes(helped, assistant):
    def interrupt(step):
        if step.startswith("Drafting 3 of 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        helped.app.drafter.run(AT_THE_TERMINAL, interrupt)
    assert len(run(helped).added) == 6 and assistant.asked == ["hours", "refund", "shipping"]


def test_admins_hear_once_of_a_server_that_is_down(helped, assistant):
    assistant.close()
    for _ in range(2):
        by_itself(helped)
        Scheduler(helped.app).tell_notices()
    assert ["cannot be reached" in seen for _, seen in helped.outbox.sent] == [True, True], "once on each platform"


def test_an_admin_copies_the_request_and_pastes_the_reply_in_pieces(bot, assistant):
    [file] = bot.admin.says("/draft").reply.files
    first, second = assistant.reply_to(file.data.decode()).split('"the courier')
    assert "still lack drafts: 1" in bot.admin.says(first)
    told = bot.admin.says(f'"the courier{second}'.replace("```", "any beds?,hotel"))
    assert "Every intent has drafts" in told and "hotel" in told
    assert "drafts are saved" in bot.admin.presses(told, "Done")
    assert stored(bot) == {tag: DRAFTS[tag] for tag in ("hours", "refund", "shipping")}


def test_a_members_message_is_not_taken_as_a_reply(bot):
    quoted = bot.member.at(GROUP).event("message", "my number is 555 0100,hours")
    bot.admin.at(GROUP).says("/draft", quoted=quoted)
    assert not stored(bot)


def take(bot, reply):
    return drafts.take_reply(bot.app.kb, bot.settings.model, AT_THE_TERMINAL, reply, len)


def test_drafts_that_belong_elsewhere_are_dropped_and_unlike_ones_kept(bot):
    outcome = take(
        bot,
        "how can I get a refund for my order,hours\nTrack my parcel!,refund\nwhere is my parcel now,oos\n"
        "is anyone there after dusk,hours\nis anyone there after dusk,hours\ndo you sell parrots,oos",
    )
    assert {tag for _, tag in outcome.misfits} == {"refund", "shipping"} and outcome.known == 1
    assert stored(bot) == {"hours": ["is anyone there after dusk"], "oos": ["do you sell parrots"]}


def test_drafts_under_the_wrong_tag_do_not_vouch_for_each_other(bot):
    outcome = take(bot, "\n".join(f"the courier has my parcel {when},hours" for when in ("today", "again", "still")))
    assert len(outcome.misfits) == 3 and not outcome.change


def test_drafts_follow_a_rename_and_go_and_return_with_their_intent(bot):
    take(bot, "is anyone there after dusk,hours\nwhy do shops exist,oos")
    editing.rename(bot.app.kb, AT_THE_TERMINAL, "hours", "times")
    assert list(stored(bot)) == ["times", "oos"]
    change = editing.remove(bot.app.kb, AT_THE_TERMINAL, "times")
    assert not stored(bot)
    history.undo(bot.app.kb, AT_THE_TERMINAL, change.id, change.id)
    assert list(stored(bot)) == ["times", "oos"]


@pytest.mark.slow
def test_the_command_line_from_an_imported_page_to_drafts_and_back(tmp_path):
    home = Installation(tmp_path, FAQ, model={"encoder": "none"})
    question = 'It says "no room, sorry", what now?'
    (tmp_path / "faq.md").write_text(f"## {question}\n\nFree some space.\n\n## Is there wifi?\n\nYes.\n")
    assert "myna draft" in home.myna("import", "faq.md").stdout
    assert "[assistant]" in home.myna("draft", code=1).stderr
    assert question in home.myna("draft", "--prompt").stdout
    (tmp_path / "reply.txt").write_text(f"my disk is full,{question}\nany beds?,hotel", encoding="utf-16")
    told = home.myna("draft", "--from", "reply.txt").stdout
    assert "1 wordings for 1 intents" in told and "hotel" in told
    assert "Removed" in home.myna("draft", "--clear").stdout
