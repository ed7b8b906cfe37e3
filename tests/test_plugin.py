"""The plugin's Stop hook, run as its manifest says."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cervello_tui.engine.hooks import installing

PLUGIN = Path(__file__).parent.parent / "plugin"
BROKEN = "print(undefined_name)\n"


def stop(directory, event=None, **fields):
    """What the hook answers. Any status but 0 would be an error, and 2 would block the agent."""
    ((hook,),) = (group["hooks"] for group in json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]["Stop"])
    event = event or json.dumps({"hook_event_name": "Stop", "cwd": str(directory), "stop_hook_active": False} | fields)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(hook["command"], shell=True, input=event, cwd=PLUGIN, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


@pytest.fixture
def working(project):
    project.commit({"app.py": "print(1)\n"})
    project.write({"new.py": BROKEN})
    return project


def test_it_is_off_by_default_and_leaves_no_trace(working, tmp_path):
    assert stop(working.root) == stop(tmp_path) == {}
    assert not working.engine().store_directory.exists()


@pytest.mark.parametrize("moved", [False, True])
def test_broken_settings_are_named_only_where_it_is_on(working, user_config, tmp_path, monkeypatch, moved):
    if moved:
        monkeypatch.setenv("CERVELLO_STORE", str(tmp_path / "store"))
    engine = working.engine()
    user_config.write_text("not TOML")
    assert stop(working.root) == stop(tmp_path) == {}
    installing.switch_stop_hook(engine, on=True)
    assert "not valid TOML" in stop(working.root)["systemMessage"]


def test_it_blocks_once_for_a_change_and_once_for_an_alarm(working):
    working.run("hook", "install", "stop")
    assert stop(working.root, stop_hook_active=True) == {}
    answer = stop(working.root)
    assert answer["decision"] == "block" and "new.py:1" in answer["reason"]
    assert stop(working.root) == {}
    working.write({"new.py": "# A comment.\n" + BROKEN, "other.py": "print(another_name)\n"})
    reason = stop(working.root)["reason"]
    assert "other.py:1" in reason and "new.py" not in reason
    working.run("hook", "uninstall", "stop")
    assert not installing.stop_hook_is_on(working.root)


def test_it_fails_open(working, model_server, monkeypatch):
    monkeypatch.setenv("CERVELLO_STOP_HOOK", "1")
    monkeypatch.setenv("CERVELLO_MODEL", "ollama:tiny")
    model_server.script = ["missing"]
    model_server.answer = lambda call: "hang"
    answers = [stop(working.root), stop(working.root, "not JSON"), stop(working.root, "[]")]
    answers.append(json.loads(working.run("hook", "stop", "--timeout", "0.3", stdin="{}").stdout))
    assert [list(answer) for answer in answers] == [["systemMessage"]] * 4
    assert all("is not a Stop event" in answer["systemMessage"] for answer in answers[1:3])
    assert "took over 0.3 s" in answers[-1]["systemMessage"]


def test_the_plugin_starts_our_server():
    (server,) = json.loads((PLUGIN / ".mcp.json").read_text())["mcpServers"].values()
    assert [server["command"], *server["args"]] == ["cervello", "mcp"]
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["name"] == "cervello"
