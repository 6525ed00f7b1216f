"""A throwaway PostgreSQL server, which listens only on a socket in a temporary folder."""

import atexit
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest

_names = (f"myna{number}" for number in itertools.count())


class Postgres:
    def __init__(self):
        self._psycopg = pytest.importorskip("psycopg", reason="PostgreSQL tests need the extra `postgres`")
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not initdb:
            pytest.skip("PostgreSQL's server is not installed (Debian: apt install postgresql)")
        self._programs = Path(initdb).resolve().parent
        self.folder = Path(tempfile.mkdtemp(prefix="myna-pg-"))
        # PostgreSQL refuses to run as root.
        self._as = {"cwd": self.folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._as["user"]:
            shutil.chown(self.folder, self._as["user"])
        options = ["--username=myna", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([self._programs / "initdb", *options, "data"], check=True, capture_output=True, **self._as)
        self.start()
        atexit.register(self._remove)

    def start(self):
        options = ["-D", "data", "-k", self.folder, "-c", "listen_addresses=", "-c", "fsync=off"]
        self._server = subprocess.Popen([self._programs / "postgres", *options], stderr=subprocess.DEVNULL, **self._as)
        while True:
            try:
                return self.execute("SELECT 1")
            except self._psycopg.OperationalError:
                assert self._server.poll() is None, "PostgreSQL did not start"
                time.sleep(0.05)

    def stop(self):
        self._server.send_signal(signal.SIGINT)
        self._server.wait()

    def execute(self, statement):
        with self._psycopg.connect(host=str(self.folder), user="myna", dbname="postgres", autocommit=True) as session:
            session.execute(statement)

    def new_database(self, options=""):
        """Returns its URL."""
        self.execute(f"CREATE DATABASE {(name := next(_names))} {options}")
        return f"postgresql+psycopg://myna@/{name}?host={self.folder}"

    def _remove(self):
        self.stop()
        shutil.rmtree(self.folder)


@cache
def postgres():
    """The server of this test process. Skips the test where there can be none."""
    return Postgres()


def url_for(kind):
    return postgres().new_database() if kind == "postgresql" else ""


on_both_databases = pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
