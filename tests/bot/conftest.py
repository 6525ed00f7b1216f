import pytest

from bot.training import retraining
from bot.training.trainer import Trainer
from tests.bot.community import Community


@pytest.fixture(scope="session")
def archives():
    return {}


@pytest.fixture
def quick_training(monkeypatch, archives):
    """Trains in this process, and each set of examples only once."""
    train = retraining.train

    def train_once(examples, settings, *, answers, cache, progress):
        if (key := (tuple(examples), tuple(answers), settings)) not in archives:
            archives[key] = train(examples, settings, answers=answers, cache=cache, progress=progress), dict(cache)
        cache.clear()
        cache.update(archives[key][1])
        return archives[key][0]

    def train_here(self, author, mode, progress=len):
        return retraining.retrain(self._kb, self._settings, author, mode, progress)

    monkeypatch.setattr(retraining, "train", train_once)
    monkeypatch.setattr(Trainer, "train_apart", train_here)


@pytest.fixture
def community(tmp_path, quick_training):
    """Makes a bot from an FAQ and settings."""
    made = []

    def make(*faq, **settings):
        made.append(Community(tmp_path, *faq, **settings))
        return made[-1]

    yield make
    for bot in made:
        bot.close()


@pytest.fixture
def bot(community):
    return community()
