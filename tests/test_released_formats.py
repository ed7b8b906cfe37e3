"""What the first release stored must open whole. It wrote the files in `released/`, so they never change.

`store.sql` is a dump of its database, with a row in every table. `labels.jsonl` is that store's export with code,
and `answers.json` is what its commands printed for it, in an empty repository.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from cervello_tui.store import bisections, evaluations

RELEASED = Path(__file__).with_name("released")
LABELS = RELEASED / "labels.jsonl"
ANSWERS = json.loads((RELEASED / "answers.json").read_bytes())
TOTAL = "def total(rows):\n    return sum(rows)\n"
MEAN = "\n\ndef mean(rows):\n    return total(rows) / len(rows)\n"


@pytest.fixture
def database(project):
    """The project's database, as the release left it."""
    path = project.root / ".git/cervello/cervello.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = wal;" + (RELEASED / "store.sql").read_text("utf-8"))
    return path


def as_released(now, then):
    """`now`, less the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_released(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def rows_in(path):
    with closing(sqlite3.connect(path)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: connection.execute(f'SELECT COUNT(*) FROM "{table}"').fetchone()[0] for table in tables}


def assert_exports_the_released_file(project):
    then = list(map(json.loads, LABELS.read_bytes().splitlines()))
    now = list(map(json.loads, project.run("labels", "export", "--with-code", "-").stdout.splitlines()))
    assert as_released(now, then) == then


def test_opening_the_store_loses_no_row(project, database):
    before = rows_in(database)
    assert all(before.values())
    store = project.engine().store
    after = rows_in(database)
    assert [table for table, rows in before.items() if after[table] < rows] == []
    (bisection,), (evaluation,) = bisections.recent(store), evaluations.recent(store)
    assert {one.result for one in bisections.observations(store, bisection.id)} == {"pass", "fail"}
    assert evaluations.load_change(store, evaluation.cases[0]).files[0].content().decode() == TOTAL + MEAN
    assert_exports_the_released_file(project)


@pytest.mark.parametrize("command", ANSWERS)
def test_a_command_answers_as_the_release_did(project, database, command, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    assert as_released(project.json(*command.split()), ANSWERS[command]) == ANSWERS[command]


def test_stored_findings_still_follow_their_code(project, database):
    project.commit({"pay.py": TOTAL})
    project.write({"pay.py": f"# Moved.\n{TOTAL}{MEAN}"})
    found = {
        one["title"]: (one["location"]["start_line"], one["label"]) for one in project.json("findings")["findings"]
    }
    assert found["Divides by zero"] == (7, "real")


def test_the_label_file_imports_whole(project):
    project.run("labels", "import", LABELS)
    assert as_released(project.json("stats"), ANSWERS["stats"]) == ANSWERS["stats"]
    assert_exports_the_released_file(project)
