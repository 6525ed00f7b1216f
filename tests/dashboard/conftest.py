import pytest

from tests.bot.conftest import archives, community, quick_training  # noqa: F401
from tests.dashboard.browsing import KEY, SITE, Tab


@pytest.fixture
def bot(community):  # noqa: F811
    return community(dashboard={"public_url": SITE, "api_key": KEY}, discord={"moderator_roles": ["77"]})


@pytest.fixture
def moderator(bot):
    return Tab.of(bot.moderator)


@pytest.fixture
def admin(bot):
    return Tab.of(bot.admin)
