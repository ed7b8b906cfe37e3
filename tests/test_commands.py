import json
import os
import subprocess
import sys

import pytest

from cervello_tui import __version__
from cervello_tui.cli.main import COMMANDS, cli
from cervello_tui.config import data_directory
from tests.support.project import CERVELLO, OWNER, Project, claim


@pytest.fixture
def found(project):
    project.write({"src/a.py": "a = 1\nb = 2\n"})
    (finding,) = project.raise_findings(claim("src/a.py", 2, "Bad \x1b[31mb", explanation="It is two"))
    return finding


def test_version_and_every_command_s_help(project):
    assert project.run("--version").stdout == f"cervello, version {__version__}\n"
    assert all(cli.get_command(None, name).help for name in COMMANDS)


def test_help_and_the_first_screen_load_nothing_heavy():
    def loaded(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(
            subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
        )

    heavy = {"anthropic", "ollama", "mcp", "pydantic", "numpy", "peewee", "git", "tree_sitter"}
    assert not loaded("cervello_tui.cli.main") & {*heavy, "textual"}
    assert not loaded("cervello_tui.cli.workbench, cervello_tui.tui.app") & heavy


def test_list_explain_and_label(project, found):
    listed = project.run("findings").stdout
    assert found.id[:8] in listed and "src/a.py:2" in listed and "\x1b" not in listed
    explained = project.run("explain", found.id[:4]).stdout
    assert "2 + b = 2" in explained and "It is two" in explained and "\x1b" not in explained
    project.run("label", found.id[:4].upper(), "False_Positive", "--note", "b is meant to be two")
    (shown,) = project.json("findings")["findings"]
    assert (shown["label"], shown["note"]) == ("false_positive", "b is meant to be two")
    assert project.stored()[found.title].labels[0].by == OWNER
    assert project.json("label", found.id, "none")["label"] is None


def test_dismiss_hides_and_is_not_a_label(project, found):
    project.run("dismiss", found.id, "--reason", "known")
    assert project.json("findings") == {"findings": [], "hidden": 1}
    (hidden,) = project.json("findings", "--hidden")["findings"]
    assert (hidden["lifecycle"], hidden["label"]) == ("dismissed", None)
    assert project.json("dismiss", found.id, "--undo")["lifecycle"] == "open"
    assert project.json("confirm", found.id)["confirmed"]


def test_missed_takes_a_path_from_here_or_from_the_root(project, found):
    for place in ("a.py:1", "src/a.py:1"):
        project.run("missed", place, "--title", "Hole", cwd=project.root / "src")
    assert [(each["title"], each["label"]) for each in project.json("findings")["findings"]][:1] == [("Hole", "real")]
    assert len(project.stored()) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["explain", "zzz"], "No finding has the id `zzz`"),
        (["missed", "src/a.py:9"], "lines are 1 to 2"),
        (["missed", "nowhere.py:1"], "not a reviewed file"),
        (["findings", "--staged", "--commit", "HEAD"], "Choose one of"),
        (["--staged", "findings"], "Put --staged after the command"),
        (["reveiw"], "Did you mean `cervello review`?"),
        (["help"], "Did you mean `cervello --help`?"),
        (["review", "HEAD~3"], "use --commit REV or --base REF"),
        ([], "needs a terminal"),
    ],
)
def test_mistakes_are_named(project, found, arguments, cause):
    assert cause in project.run(*arguments, status=2).stderr


def test_completion(project):
    assert "_CERVELLO_COMPLETE=bash_complete" in project.run("completion", "bash").stdout
    env = os.environ | {"_CERVELLO_COMPLETE": "bash_complete", "COMP_WORDS": "cervello fi", "COMP_CWORD": "1"}
    offered = subprocess.run([sys.executable, "-m", "cervello_tui"], env=env, capture_output=True, text=True).stdout
    assert offered.split() == ["plain,findings", "plain,fix"]


def test_the_demo(project, tmp_path):
    printed = project.run("demo", tmp_path / "lab").stdout
    lab = Project(tmp_path / "lab")
    assert lab.git("rev-parse", "HEAD") == "06ac66ba1a476004d584b6fc72335a1f2aa2c3c2"
    assert lab.git("rev-list", "--count", "main") == "10" and not lab.git("status", "--porcelain")
    reviewers = [finding["reviewer"] for finding in lab.json("findings")["findings"]]
    assert sorted(reviewers) == ["builtin:ruff", *["sample:careful"] * 4, *["sample:eager"] * 6]
    answers = data_directory() / "demo-answers"
    assert str(answers / "truth.json") in printed
    assert [defect["start_line"] for defect in json.loads((answers / "truth.json").read_text())["defects"]] == [
        25,
        32,
        38,
    ]
    lab.run("label", lab.stored()["Any customer can refund any order"].id, "real")
    project.run("demo", lab.root)
    assert lab.verdicts()["Any customer can refund any order"] == "real"

    def passes(commit):
        lab.git("checkout", "-q", commit)
        return subprocess.run([sys.executable, answers / "check_overdue.py"], cwd=lab.root).returncode == 0

    assert [passes(commit) for commit in ("v1.0", "main~4", "main~3", "main")] == [True, True, False, False]
    assert "is not empty" in project.run("demo", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("explain $'\\xff'", 2, "is not UTF-8 text"),
        ("review >&-", 0, ""),
        ("import - <&-", 2, "empty"),
        ("findings --all", 141, ""),
    ],
)
def test_an_odd_argument_or_a_closed_stream_never_reads_as_findings(project, found, script, status, said):
    reading, writing = os.pipe()
    os.close(reading)
    command = ["bash", "-c", f'"$@" {script}', "bash", *CERVELLO]
    done = subprocess.run(command, cwd=project.root, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, said in done.stderr) == (status, True), done.stderr
    assert "Traceback" not in done.stderr and "Unexpected" not in done.stderr
