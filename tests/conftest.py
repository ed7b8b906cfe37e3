import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.model_server import ModelServer
from tests.support.project import OWNER, Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

_USERS_OWN = ("GIT_", "CERVELLO_", "ANTHROPIC_", "OLLAMA_", "NO_COLOR", "VISUAL", "EDITOR")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's settings or keys, or reaches a server that it did not start."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_USERS_OWN) and not name.startswith("CERVELLO_TEST_"):
            monkeypatch.delenv(name)
    (home / "gitconfig").write_text(f"[user]\nname = Owner\nemail = {OWNER}\n[maintenance]\nauto = false\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("CERVELLO_CONFIG", str(home / "config.toml"))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    # Nothing can listen on port 0.
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:0")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:0")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "repo")


@pytest.fixture
def model_server(isolated, monkeypatch):
    """A scripted model, reached as `anthropic:ID` or `ollama:NAME`."""
    with ModelServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def user_config():
    """The path of the user's config file, which does not exist yet."""
    return Path(os.environ["CERVELLO_CONFIG"])


@pytest.fixture
def shared():
    """The folder of public sample files, which are not ours to ship."""
    if not (folder := os.environ.get("CERVELLO_TEST_SHARED")):
        pytest.skip("CERVELLO_TEST_SHARED does not name the folder of public sample files")
    return Path(folder) / "data"


@pytest.fixture
def needs():
    def find(program):
        return shutil.which(program) or pytest.skip(f"{program} is not installed")

    return find


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where everything has been installed, a skip would hide a test that never runs."""
    report = yield
    if report.skipped and os.environ.get("CERVELLO_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report
