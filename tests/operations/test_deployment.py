"""The deployment files agree with the code and with each other. Nothing here builds or starts them."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from bot.settings import Settings
from tests.installed import MYNA
from tests.slow.shop import free_port

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def test_the_image_gets_what_the_package_is_built_from_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], project["project"]["readme"], "LICENSE"}
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed | {"pyproject.toml", "constraints.txt"}


def test_the_image_does_not_run_as_root_and_its_health_check_fails_without_a_bot():
    assert int(re.findall(r"^USER (\w+)", DOCKERFILE, re.MULTILINE)[-1]) > 0
    _, *check = json.loads(re.search(r"HEALTHCHECK.*\n\s*CMD (.*)", DOCKERFILE)[1])
    done = subprocess.run(
        [sys.executable, *check], env={"MYNA_MONITORING__PORT": str(free_port())}, capture_output=True
    )
    assert done.returncode == 1 and b"ConnectionRefusedError" in done.stderr


def test_the_containers_variables_are_settings(monkeypatch):
    service = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["myna"]
    for name, value in (service["environment"] | dict(re.findall(r"(MYNA_\w+)=(\S+)", DOCKERFILE))).items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    assert settings.monitoring.port and settings.database_url.get_secret_value().startswith("postgresql")
    assert settings.dashboard.host == "0.0.0.0" and service["ports"][0].endswith(f":{settings.dashboard.port}")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "myna.service"
    unit.write_text((ROOT / "deploy/myna.service").read_text().replace("/opt/myna/bin/myna", str(MYNA)))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and "myna.service" not in done.stderr, done.stderr
