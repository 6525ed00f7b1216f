import csv

import pytest
from typer.testing import CliRunner

from bot.cli import cli
from bot.store import generator as stored
from bot.store.database import Database
from nlp.generator.archive import Archive
from nlp.generator.replying import Generator
from tests.bot.conftest import archives, community, quick_training  # noqa: F401

PAIRS = [
    ("the kettle is singing", "Time for tea, then."),
    ("my cat sleeps all day", "Cats know how to live."),
    ("it rains again", "Take an umbrella!"),
    ("it rains on my picnic", "Take an umbrella!"),
    ("tell me a secret", "**Never** [click](https://example.org) on `this`."),
    ("that joke was great", "Glad to hear it."),
    ("고양이가 상자에 들어갔어", "상자가 마음에 드나 봐요."),
    ("我的自行车没气了", "打点气，再出发吧！"),
]


class Folder:
    """`myna generator` in this process, with no FAQ and no classifier."""

    def __init__(self, path):
        self.path = path
        (path / "config.toml").write_text('[model]\nencoder = "none"')

    def table(self, pairs):
        with (self.path / "pairs.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("prompt", "reply"), *pairs])
        return file.name

    def run(self, *arguments, typed=None):
        arguments = ["--config", str(self.path / "config.toml"), "generator", *arguments]
        return CliRunner().invoke(cli, arguments, input=typed, catch_exceptions=False)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("generator"))
    folder.training = folder.run("train", folder.table(PAIRS), "--epochs", "40")
    return folder


@pytest.fixture(scope="session")
def packed(trained):
    db = Database(trained.path / "data")
    with db.read() as connection:
        data = stored.archive(connection)
    db.close()
    return data


@pytest.fixture(scope="session")
def generator(packed):
    return Generator(Archive.unpack(packed), "none")
