"""The real `myna` command, in a folder of its own."""

import asyncio
import json
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

MYNA = Path(sys.executable).with_name("myna")


class Installation:
    def __init__(self, folder, faq=None, **settings):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        if faq:
            (folder / "intents.json").write_text(json.dumps(faq), encoding="utf-8")
        if settings:
            self.configure(**settings)

    def configure(self, **settings):
        """A dict is a table. JSON's strings, numbers and lists are also TOML's."""
        tables = {name: table for name, table in settings.items() if isinstance(table, dict)}
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items() if key not in tables]
        for name, table in tables.items():
            lines += [f"[{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
        (self.folder / "config.toml").write_text("\n".join(lines), encoding="utf-8")

    def myna(self, *arguments, typed="", code=0):
        done = subprocess.run([MYNA, *arguments], cwd=self.folder, input=typed, capture_output=True, encoding="utf-8")
        assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
        return done

    async def json(self, *arguments):
        done = await asyncio.to_thread(self.myna, *arguments, "--json")
        return [json.loads(line) for line in done.stdout.splitlines()]

    @property
    def stderr(self):
        return (self.folder / "stderr.log").read_text(encoding="utf-8")

    @asynccontextmanager
    async def running(self):
        """`myna run`, which is killed at the end if the test has not stopped it."""
        with (self.folder / "stderr.log").open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                MYNA, "run", cwd=self.folder, stdin=subprocess.DEVNULL, stderr=log
            )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()
            print(self.stderr)  # Shown when the test fails.
