import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "make-venv"


@pytest.fixture
def python(tmp_path):
    """Puts a Python on the path that claims a version and a machine, and only says that it would make a venv."""

    def make(name, version, system="Linux", machine="x86_64"):
        claims = (
            f"import platform, sys; sys.version_info = {version}; platform.system = lambda: '{system}'; "
            f"platform.machine = lambda: '{machine}'; platform.libc_ver = lambda: ('glibc', '2.36'); "
            f"platform.python_version = lambda: '{version[0]}.{version[1]}'"
        )
        (tmp_path / name).write_text(
            f'#!/bin/sh\n[ "$1" = -m ] && echo "made with {name}" && exit\nexec "{sys.executable}" -c "{claims}\n$2"\n'
        )
        (tmp_path / name).chmod(0o755)

    return make


def make_venv(folder):
    env = {"PATH": str(folder), "HOME": str(folder)}
    return subprocess.run([shutil.which("sh"), SCRIPT], cwd=folder, env=env, capture_output=True, text=True)


def test_a_python_that_is_too_new_gives_way_to_one_that_will_do(tmp_path, python):
    python("python3", (3, 15))
    python("python3.12", (3, 12))
    said = make_venv(tmp_path).stdout
    assert "python3: it is Python 3.15" in said and "made with python3.12" in said


@pytest.mark.skipif(Path("/opt/homebrew").exists(), reason="The script would find Homebrew's Python.")
def test_a_machine_without_tensorflow_is_told_what_is_needed(tmp_path, python):
    python("python3", (3, 12), "Darwin", "x86_64")
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    result = make_venv(tmp_path)
    assert result.returncode == 1
    assert "Apple silicon" in result.stderr and "built for Darwin on x86_64" in result.stderr
