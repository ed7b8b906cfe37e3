"""Crashes, crowds and broken disks: nothing is lost, and nothing ends in a traceback."""

import json
import os
import random
import re
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from benchmarks.screen_timer import Terminal
from tests.support.model_server import made_up
from tests.support.project import CERVELLO, claim

KILLS = int(os.environ.get("CERVELLO_TEST_KILLS", "2"))
LINES = 60


@pytest.fixture
def many(project):
    project.commit(message="Start")
    project.write({"a.txt": "".join(f"line {number}\n" for number in range(1, LINES + 1))})
    project.found = project.raise_findings(*(claim("a.txt", line, f"at {line}") for line in range(1, LINES + 1)))
    return project


def labelled(project):
    return sum(verdict is not None for verdict in project.verdicts().values())


def start(project, *arguments, **options):
    command = [*CERVELLO, *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.001)


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_label_that_the_screen_showed_survives_a_kill(many, seed):
    chance = random.Random(seed)
    with Terminal(CERVELLO, cwd=many.root) as terminal:
        terminal.wait_for(f"0/{LINES} labelled")
        terminal.send("".join(keys := chance.choices("rfu", k=LINES)))
        wanted = chance.randrange(1, LINES // 2)
        terminal.wait_until(lambda text: int(re.search(r"(\d+)/\d+ labelled|$", text)[1] or 0) >= wanted)
    verdicts = [verdict[0] for verdict in many.verdicts().values() if verdict]
    assert len(verdicts) >= wanted and verdicts == keys[: len(verdicts)]
    assert many.engine().store.check() == "ok"


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_during_an_import_leaves_all_of_it_or_none(many, tmp_path, seed):
    place = [{"path": "a.txt", "range": {"start": {"line": number % LINES + 1}}} for number in range(3000)]
    report = tmp_path / "report.rdjson"
    report.write_text(json.dumps({"diagnostics": [{"message": f"m{n}", "location": at} for n, at in enumerate(place)]}))
    store = many.engine().store
    log = store.path.with_name("cervello.db-wal")
    store.close()
    with start(many, "import", report) as process:
        written = random.Random(seed).randrange(1_000_000)
        wait_for(lambda: log.exists() and log.stat().st_size > written, process)
        process.kill()
    assert len(many.stored()) in (LINES, LINES + 3000) and many.engine().store.check() == "ok"
    many.run("import", report)
    assert len(many.stored()) == LINES + 3000


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_during_the_first_migration_is_made_good(project, seed):
    with start(project, "findings") as process:
        wait_for((project.root / ".git/cervello/cervello.db").exists, process)
        time.sleep(random.Random(seed).uniform(0, 0.05))
        process.kill()
    project.write({"a.txt": "x\n"})
    project.run("missed", "a.txt:1")
    assert labelled(project) == 1 and project.engine().store.check() == "ok"


def test_first_starts_at_once_all_succeed(project):
    processes = [start(project, "findings") for _ in range(5)]
    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0] * 5


async def test_two_workbenches_an_agent_and_a_hook_write_at_once(many, tmp_path):
    from mcp import Client, StdioServerParameters

    many.git("init", "-q", "--bare", str(tmp_path / "remote"))
    many.git("switch", "-qc", "pushed")
    many.write({"b.py": "x = 1\n"})
    many.git("add", "b.py")
    many.git("commit", "-qm", "Add b")
    many.git("switch", "-q", "main")
    many.run("hook", "install", "pre-push")
    other = os.environ | {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "user.email",
        "GIT_CONFIG_VALUE_0": "b@example.com",
    }
    server = StdioServerParameters(
        command=sys.executable, args=[*CERVELLO[1:], "mcp"], cwd=many.root, env=dict(os.environ)
    )
    with Terminal(CERVELLO, cwd=many.root) as first, Terminal(CERVELLO, cwd=many.root, env=other) as second:
        first.wait_for(f"0/{LINES} labelled")
        second.wait_for(f"0/{LINES} labelled")
        async with Client(server) as agent:
            push = subprocess.Popen(
                ["git", "push", "-q", tmp_path / "remote", "pushed"], cwd=many.root, stderr=subprocess.PIPE
            )
            second.send("J" * 30)
            second.wait_for(f"31/{LINES}")
            first.send("r" * 30)
            second.send("f" * 30)
            for finding in many.found[:10]:
                assert not (await agent.call_tool("confirm", {"id": finding.id})).is_error
        first.wait_for(f"{LINES}/{LINES} labelled")
        second.wait_for(f"{LINES}/{LINES} labelled")
        assert b"Traceback" not in push.communicate()[1] and push.returncode == 0
    stored = many.stored().values()
    assert [finding.label for finding in stored] == ["real"] * 30 + ["false_positive"] * 30
    assert sum(bool(finding.verb) for finding in stored) == 10


def test_a_full_disk_is_named_and_loses_nothing(many):
    many.run("label", many.found[0].id, "real")

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    process = start(many, "label", many.found[1].id, "real", "--note", "x" * 100_000, preexec_fn=no_room)
    errors = process.communicate()[1]
    assert process.returncode == 2 and "disk" in errors and "Traceback" not in errors
    assert labelled(many) == 1 and many.engine().store.check() == "ok"


def test_a_read_only_store_is_named(many, needs):
    store = str(many.engine().store.directory)
    command = [
        needs("bwrap"),
        "--dev-bind",
        "/",
        "/",
        "--ro-bind",
        store,
        store,
        *CERVELLO,
        "label",
        many.found[0].id,
        "real",
    ]
    done = subprocess.run(command, cwd=many.root, capture_output=True, text=True)
    assert done.returncode == 2 and "CERVELLO_STORE" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("start_at", [0, 4096])
def test_a_damaged_database_is_named_and_left_alone(many, start_at):
    path = many.engine().store.path
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    damaged = path.read_bytes()[:start_at].ljust(path.stat().st_size, b"\xff")
    path.write_bytes(damaged)
    assert "Move the file aside" in many.run("findings", status=2).stderr
    assert path.read_bytes() == damaged


def test_a_database_from_a_newer_version_is_refused(many):
    with closing(sqlite3.connect(many.engine().store.path)) as database, database:
        database.execute("INSERT INTO schema_migration (name, applied) VALUES ('9999_future', '2100-01-01')")
    assert "newer Cervello" in many.run("findings", status=2).stderr


def test_the_store_is_private(many):
    store = many.engine().store
    assert (store.directory.stat().st_mode & 0o777, store.path.stat().st_mode & 0o777) == (0o700, 0o600)


def test_ctrl_c_ends_the_workbench_while_a_model_hangs(many, model_server):
    model_server.answer = "hang"
    with Terminal([*CERVELLO, "--model", "ollama:tiny"], cwd=many.root) as terminal:
        terminal.wait_until(lambda _: bool(model_server.calls))
        terminal.send("r\x03")
        assert terminal.wait_for_exit() == 0 and "Traceback" not in terminal.text()
    assert labelled(many) == 1


def test_a_file_edited_during_a_review_does_not_change_what_is_reviewed(project, model_server):
    project.write({"a.go": "package before\n"})

    def edit_then_answer(call):
        project.write({"a.go": "// moved\npackage after\n"})
        return made_up(call)

    model_server.answer = edit_then_answer
    (finding,) = project.json("review", "--model", "ollama:tiny")["findings"]
    assert "1 + package before" in project.run("explain", finding["id"]).stdout


def test_the_editor_opens_at_the_line_and_the_workbench_comes_back(many, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/opened\n')
    editor.chmod(0o755)
    with Terminal(CERVELLO, cwd=many.root, env=os.environ | {"EDITOR": str(editor)}) as terminal:
        terminal.wait_for("labelled")
        many.write({"a.txt": "inserted since\n" + (many.root / "a.txt").read_text()})
        terminal.send("JJe")
        terminal.wait_for("to review your edits")
        terminal.send("r")
        terminal.wait_for(f"1/{LINES} labelled")
    assert (tmp_path / "opened").read_text() == f"+4 {many.root}/a.txt\n"
