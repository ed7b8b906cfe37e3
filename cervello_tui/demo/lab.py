"""Builds the lab repository, and reads the samples that go with it."""

import json
import shutil
import tomllib
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.domain.label import Label
from cervello_tui.git.runner import fixed_identity, run_git

PRELABELER = "sample:pre-labeler"
BRANCH = "refunds"
_HERE = Path(__file__).parent
_FIRST_COMMIT = 1_709_283_600  # 2024-03-01
_DAY = 86_400
_PLAIN_GIT = ("core.excludesFile=/dev/null", "core.attributesFile=/dev/null")


class Sample(NamedTuple):
    reviewer: str
    claim: Claim
    prelabel: Label
    #: What is wrong there, if it is a seeded defect.
    defect: str


def build(directory: Path) -> None:
    """The authors and dates are fixed, so the hashes are the same on every machine."""
    directory.mkdir(parents=True, exist_ok=True)
    run_git(directory, "init", "--quiet", "--initial-branch=main", env=fixed_identity("Lab", 0))
    for number, commit in enumerate(_read("history.toml")["commit"]):
        for path, (old, new) in commit.get("edit", {}).items():
            (directory / path).write_text((directory / path).read_text().replace(old, new, 1))
        for path, text in commit.get("add", {}).items():
            (directory / path).parent.mkdir(exist_ok=True)
            with (directory / path).open("a") as file:
                file.write(text)
        env = fixed_identity("Lab", _FIRST_COMMIT + number * _DAY)
        git = partial(run_git, directory, settings=_PLAIN_GIT, env=env)
        if "branch" in commit:
            git("switch", "--quiet", "--create", commit["branch"])
        git("add", "--all")
        git("commit", "--quiet", "--message", commit["message"])
        if "tag" in commit:
            git("tag", commit["tag"])


def samples(checkpoint: Checkpoint) -> list[Sample]:
    """The samples, placed in the refunds branch's checkpoint."""
    found = []
    for entry in _read("samples.toml")["finding"]:
        reviewer, path, text, defect = (entry.pop(name, "") for name in ("reviewer", "path", "at", "defect"))
        verdict, reason = entry.pop("prelabel")
        line = next(number for number, code in enumerate(checkpoint.by_path[path].diff.new_lines, 1) if text in code)
        claim = Claim(location=Location(path, line, line), **entry)
        found.append(Sample(reviewer, claim, Label(PRELABELER, "model", verdict, reason=reason), defect))
    return found


def write_answers(folder: Path, placed: list[Sample]) -> None:
    """The truth file and the regression's check. The folder is outside the repository, where no reviewer looks."""
    folder.mkdir(parents=True, exist_ok=True)
    defects = [
        sample.claim.location._asdict() | {"category": sample.claim.category, "description": sample.defect}
        for sample in placed
        if sample.defect
    ]
    (folder / "truth.json").write_text(json.dumps({"branch": BRANCH, "defects": defects}, indent=2) + "\n")
    shutil.copyfile(_HERE / "check_overdue.py", folder / "check_overdue.py")


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_HERE / name).read_text(encoding="utf-8"))
