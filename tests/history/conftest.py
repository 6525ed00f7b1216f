from contextlib import closing

import pytest

from bot.training.trainer import Trainer
from tests.bot.conftest import archives, community, quick_training  # noqa: F401
from tests.dashboard.browsing import SITE
from tests.history.owner import Owner, entry


@pytest.fixture
def newcomer(tmp_path):
    """Has no FAQ yet."""
    with closing(Owner(tmp_path)) as owner:
        yield owner


@pytest.fixture
def owner(newcomer):
    newcomer.saves(entry("hours", "9:00"), entry("refund", "15 days"), entry("rules", "Pinned."))
    return newcomer


@pytest.fixture
def bot(community, monkeypatch):  # noqa: F811
    """Keeps its first model unless it is told to retrain."""
    monkeypatch.setattr(Trainer, "train_if_due", lambda self: None)
    return community(dashboard={"public_url": SITE})
