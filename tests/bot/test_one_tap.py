"""A label counts at once for questions that mean the same, and trains nothing."""

import time

import pytest
from sqlalchemy import func, select

from bot.store import label_vectors, labels, models, tables
from bot.teaching import editing, history
from bot.training import trainer
from nlp.archive import Archive
from nlp.classifier import Classifier
from nlp.training import train
from tests.bot.community import FAQ

TAUGHT, ALIKE = "the kettle lid arrived cracked", "kettle lid has arrived cracked too"
REFUND = "Refunds take three days."
TRAIN_APART = trainer.Trainer.train_apart


def labelled(bot, text=TAUGHT, tag="refund", asker=None, **details):
    (asker or bot.member).says(text, **details)
    return bot.moderator.says(f"/label {bot.log()[-1].id} {tag}")


def answers(bot, text=ALIKE):
    return bot.person("9").says(text).text == REFUND


def vectors(bot):
    with bot.app.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(tables.label_vectors))


def test_one_tap_teaches_and_review_goes_on_to_the_next_card(bot):
    bot.member.says(TAUGHT)
    card = bot.moderator.presses(bot.moderator.says("/review"), "Another intent")
    bot.member.says("do you sell guitars")
    following = bot.moderator.presses(card, "3")

    assert "guitars" in following and "Reword" in following.buttons
    assert answers(bot) and not answers(bot, "do you sell violins")
    bot.moderator.presses(following, "Undo")
    assert not answers(bot) and not vectors(bot)


def test_forget_ends_its_effect_at_once(bot):
    labelled(bot)
    assert answers(bot) and vectors(bot) == 1

    bot.member.presses(bot.member.says("/forget"), "Yes, erase")

    assert not answers(bot) and not vectors(bot)


def test_no_archive_differs_for_it_and_no_retrain_or_restart_encodes_it_again(bot, monkeypatch):
    def live_archive():
        with bot.app.db.read() as connection:
            return Archive.unpack(models.archive(connection, bot.app.kb.current.model.version))

    before = live_archive()
    labelled(bot)
    assert answers(bot)
    monkeypatch.setattr("bot.training.retraining.train", train)
    monkeypatch.delattr(Classifier, "frozen")
    bot.admin.says("/retrain")
    bot.restart()

    after = live_archive()
    assert bot.app.kb.current.model.version == 2 and answers(bot)
    assert after.manifest == before.manifest and after.arrays.keys() == before.arrays.keys()
    assert all((after.arrays[name] == array).all() for name, array in before.arrays.items())
    assert (
        bot.app.kb.current.classifier.scores([TAUGHT]) == Classifier(before.pack(), bot.settings.model).scores([TAUGHT])
    ).all()


def test_exact_matching_keeps_no_vector_and_says_so(community):
    bot = community()
    labelled(bot)
    assert answers(bot) and "compare new questions" in bot.member.says("/privacy")
    bot.close()

    bot.settings = bot.settings.model_copy(
        update={"telegram": bot.settings.telegram.model_copy(update={"match_labels": "exact"})}
    )
    bot.start()

    assert answers(bot, TAUGHT) and not answers(bot) and not vectors(bot)
    assert "very same words" in bot.member.says("/privacy")
    assert "this very wording" in labelled(bot, "my toaster smokes")


def test_exact_matching_holds_in_the_process_that_trains(community, monkeypatch):
    bot = community(telegram={"match_labels": "exact"})
    labelled(bot)
    encoded = []
    monkeypatch.setattr(label_vectors, "add", lambda db, vectors: encoded.extend(vectors))
    monkeypatch.setattr(trainer, "configure_logging", lambda *_, **__: None)
    monkeypatch.setattr(bot.app.tasks, "run_apart", lambda _, job, tell, env: trainer._train_for_parent(job, tell))

    assert TRAIN_APART(bot.app.trainer, "admin", "asked").version and not encoded


def test_a_label_that_the_model_has_learned_is_not_counted_twice(bot):
    labelled(bot, asker=bot.moderator)
    assert answers(bot)
    bot.admin.says("/retrain")
    bot.settle()

    assert answers(bot) and bot.app.kb.current.lookup is None


def test_it_follows_a_rename_before_any_retrain_and_goes_with_its_intent(bot):
    labelled(bot)
    editing.rename(bot.app.kb, history.AT_THE_TERMINAL, "refund", "money")
    assert answers(bot)
    editing.remove(bot.app.kb, history.AT_THE_TERMINAL, "money")
    assert bot.app.kb.current.lookup is None


def test_it_waits_for_its_intents_context(community):
    follow_up = {"tag": "broken", "patterns": ["it broke"], "responses": ["Sorry."], "context_filter": "order"}
    opener = {"tag": "order", "patterns": ["about my purchase"], "responses": ["Go on."], "context_set": "order"}
    bot = community({"intents": [*FAQ["intents"], follow_up, opener]})
    labelled(bot, tag="broken")

    assert "Sorry." not in bot.member.says(ALIKE)
    bot.member.says("about my purchase")
    assert "Sorry." in bot.member.says(ALIKE)


def test_a_forwarded_message_does_not_train_on_the_forwarders_consent(bot):
    bot.member.presses(bot.member.says("/privacy"), "I agree")
    labelled(bot, asker=bot.person("3", anonymous=True), forwarded=True)

    assert bot.app.labeller.needs_rewording(bot.log()[-1])


def test_a_correction_beats_a_label_from_when_the_clock_was_ahead(bot, monkeypatch):
    with monkeypatch.context() as ahead:
        ahead.setattr(labels, "time", type("Clock", (), {"time": lambda: time.time() + 10**7}))
        labelled(bot, tag="hours")
    labelled(bot, asker=bot.person("4"))

    assert answers(bot, TAUGHT) and answers(bot)


@pytest.mark.parametrize("slip", ["hours", "oos"])
def test_a_label_against_the_faq_comes_back_until_it_is_confirmed(bot, slip):
    labelled(bot, "how do I get a refund please", slip)
    bot.member.says("do you sell guitars")
    assert "guitars" in bot.moderator.says("/review")

    card = bot.admin.says("/review")
    assert "similar labels say refund" in card
    bot.admin.presses(card, "Off-topic" if slip == "oos" else "hours")
    assert "refund please" not in bot.admin.says("/review")


def test_a_label_against_its_neighbours_comes_back(bot):
    labelled(bot, tag="hours")
    assert "Nothing waits" in bot.admin.says("/review")
    labelled(bot, ALIKE)
    card = bot.admin.says("/review")
    assert "similar labels say" in card and bot.app.review.waiting() == 2

    assert "It is labelled hours" in bot.admin.presses(card, "refund")
    bot.admin.says("/label 1 refund")
    assert "Nothing waits" in bot.admin.says("/review")


def picks(bot, user, text, tag, verdict="Helped"):
    bot.guesses(text, tag, decision="suggest")
    asker = bot.person(user)
    suggested = asker.says(text)
    asker.presses(asker.presses(suggested, next(iter(suggested.buttons))), verdict)


def test_picks_that_helped_are_accepted_together_and_only_those_shown(bot):
    picks(bot, "4", TAUGHT, "refund")
    picks(bot, "5", "is anyone there tonight", "hours")
    picks(bot, "6", "do you sell guitars", "hours", "Wrong")
    picks(bot, "7", "it never came", "shipping")
    picks(bot, "8", "it never came", "refund")
    assert not answers(bot)

    ready = bot.moderator.says("/review")
    picks(bot, "6", "box is missing", "shipping")
    done = bot.moderator.presses(ready, "Accept all 2")

    assert [one.label for one in bot.log() if one.label] == ["refund", "hours"]
    assert "box is missing" in done and answers(bot)
    bot.moderator.presses(done, "Undo")
    assert not any(one.label for one in bot.log())
