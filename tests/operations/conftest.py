import sys

import pytest

from bot.cli import main
from tests.bot.conftest import archives, community, quick_training  # noqa: F401


@pytest.fixture
def myna(monkeypatch, capsys):
    """The command line, in this process. Returns all that it printed."""
    monkeypatch.setattr("bot.logs.configure_logging", lambda settings, timestamps: None)

    def run(folder, *arguments, code=0):
        folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["myna", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        assert ended.value.code == code, printed
        return printed

    return run
