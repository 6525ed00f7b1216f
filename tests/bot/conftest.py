import pytest

from bot.training import retraining, trainer
from tests.bot.community import Community


@pytest.fixture(scope="session")
def archives():
    return {}


@pytest.fixture
def quick_training(monkeypatch, archives):
    """Trains in this process, and each set of examples only once."""
    train = retraining.train

    def train_once(examples, settings, *, cache, progress):
        if (key := (tuple(examples), settings)) not in archives:
            archives[key] = train(examples, settings, cache=cache, progress=progress), dict(cache)
        cache.clear()
        cache.update(archives[key][1])
        return archives[key][0]

    monkeypatch.setattr(retraining, "train", train_once)
    monkeypatch.setattr(
        trainer, "train_apart", lambda app, author, mode, progress=len: retraining.retrain(app, author, mode, progress)
    )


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
