"""Ctrl-C, a stop from elsewhere and `kill -9` lose nothing, and leave nothing."""

import json
import os
import random
import re
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from cervello_tui.engine.bisect import bisecting, watching
from cervello_tui.store import bisections
from tests.support.bisecting import CHECK, CULPRIT, every_byte, processes_with, regression, scratch_in, wait_for
from tests.support.project import CERVELLO

KILLS = int(os.environ.get("CERVELLO_TEST_KILLS", "3"))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    return scratch_in(tmp_path / "scratch", monkeypatch)


@contextmanager
def start(project, arguments):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A suite that a shell put in the background ignores Ctrl-C, and would pass that on.
    session = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen([*CERVELLO, *arguments], cwd=project.root, text=True, **session, **pipes) as run:
        try:
            yield run
        finally:
            run.kill()


def stored(project):
    store = project.engine().store
    return [seen for run in bisections.recent(store, 1) for seen in bisections.observations(store, run.id)]


def busy(watcher):
    return [worker for worker in watcher.look().workers if worker.round == 2]


def nothing_is_left(scratch, marker):
    wait_for(lambda: not list(scratch.iterdir()) and not processes_with(marker))


@pytest.mark.parametrize("seed", range(KILLS))
def test_kill_at_a_random_moment(project, scratch, tmp_path, seed):
    ids, chance = regression(project, 60), random.Random(seed)
    before = every_byte(project.root)
    mounts = "--mounts" if seed % 2 == 0 else "--no-mounts"
    script = f"(sleep 300; : {tmp_path}) & sleep 0.05; {CHECK}"
    arguments = ["bisect", "v1", "--jobs", "3", mounts, "--format", "json", "--", "sh", "-c", script]
    with start(project, arguments) as process:
        said = "".join(process.stderr.readline() for _ in range(chance.randrange(12)))
        with suppress(subprocess.TimeoutExpired):
            process.wait(chance.random() * (0.08 if said else 0.3))
        process.kill()
        said += process.stderr.read()
    nothing_is_left(scratch, tmp_path)
    kept = [seen.commit for seen in stored(project)]
    assert process.returncode == -signal.SIGKILL
    announced = re.findall(r"(?m)^  (\w+) ", said)
    assert [commit[:8] for commit in kept[: len(announced)]] == announced
    result = json.loads(project.run(*arguments).stdout)
    assert result["first_bad"] == ids[CULPRIT]
    assert [run["commit"] for run in result["runs"][: len(kept)]] == kept
    assert len(bisections.recent(project.engine().store)) == 1
    assert every_byte(project.root) == before


def test_kill_in_the_moment_that_a_command_starts(project, scratch, tmp_path):
    regression(project)
    dying = (
        "import os, runpy, subprocess\n"
        "class Popen(subprocess.Popen):\n"
        "    def __init__(self, command, **options):\n"
        "        super().__init__(command, **options)\n"
        "        if 'sleep 30;' in str(command): os.kill(os.getpid(), 9)\n"
        "subprocess.Popen = Popen\n"
        "runpy.run_module('cervello_tui', run_name='__main__')"
    )
    arguments = ["bisect", "v1", "--jobs", "1", "--no-mounts", "--", f"sleep 30; : {tmp_path}"]
    done = subprocess.run([CERVELLO[0], "-c", dying, *arguments], cwd=project.root, capture_output=True)
    assert done.returncode == -signal.SIGKILL
    wait_for(lambda: not processes_with(tmp_path), seconds=10)


@pytest.mark.parametrize(("how", "status"), [("ctrl-c", 130), ("stop", 2)])
def test_a_run_is_watched_from_elsewhere_then_interrupted_and_resumed(project, scratch, tmp_path, how, status):
    ids, gate, engine = regression(project), tmp_path / "gate", project.engine()
    script = f"n=$(cat number); echo at $n; test $n = 0 -o $n = 20 -o -e {gate} || sleep 300; {CHECK}"
    arguments = ["bisect", "v1", "--jobs", "2", "--", "sh", "-c", script]
    with start(project, arguments) as process:
        process.stderr.readline()
        bisection = watching.get(engine, "")
        watcher = watching.Watcher(engine, bisection)
        wait_for(lambda: sum(worker.output == f"at {ids.index(worker.commit)}\n" for worker in busy(watcher)) == 2)
        assert "running already" in project.run(*arguments, status=2).stderr
        if how == "stop":
            bisecting.stop(engine, bisection)
        else:
            os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == status
    assert not list(scratch.iterdir())
    nothing_is_left(scratch, tmp_path)
    assert (watcher.look().running, len(watcher.look().observations)) == (False, 2)
    gate.touch()
    project.commit({"shop.py": "RATE = 1"})
    assert ids[CULPRIT] in project.run("bisect", "--resume").stdout


def test_an_edited_test_starts_the_bisect_again(project):
    ids = regression(project)
    project.write({"new.sh": 'test "$(cat number)" = 0 || { test "$(cat number)" = 20 && exit 1; exit 200; }'})
    project.run("bisect", "v1", "--", "sh", "new.sh", status=2)
    project.write({"new.sh": CHECK})
    done = project.run("bisect", "v1", "--", "sh", "new.sh")
    assert ids[CULPRIT] in done.stdout
    assert "Resuming" not in done.stderr
