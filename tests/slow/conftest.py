import shutil

import pytest

from tests.fakes.discord import FakeDiscord
from tests.fakes.telegram import FakeTelegram
from tests.installed import Installation
from tests.slow.shop import FAQ, MODEL, Shop


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    home = Installation(tmp_path_factory.mktemp("trained"), FAQ, model=MODEL)
    home.myna("train")
    return home.folder


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake


@pytest.fixture
async def discord():
    async with FakeDiscord() as fake:
        yield fake


@pytest.fixture
def shop(trained, tmp_path):
    """Makes an installation that has its first model, for some platforms."""

    def make(*platforms, name="shop", **settings):
        shutil.copytree(trained, tmp_path / name)
        return Shop(tmp_path / name, *platforms, **settings)

    return make
