"""A real repository's history in the shape of `make_big_repo`'s changes, so that the same measures apply to it."""

import json
import random
from pathlib import Path

from benchmarks.make_big_repo import FIRST_LINE, LAST_LINE, TITLE, commit, git_in, make_sarif
from cervello_tui.checkpoint.capture import capture
from cervello_tui.config import Config
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.git.endpoints import resolve
from cervello_tui.git.repository import Repository


def copy_change(source: Path, base: str, repo: Path, findings: int, seed: int) -> Path:
    """Clone `source` to `repo`, with all since `base` as one commit between two marked files. Returns the SARIF."""
    git_in(repo.parent, "clone", "--quiet", str(source.resolve()), repo.name)
    git_in(repo, "remote", "remove", "origin")
    git_in(repo, "switch", "--quiet", "--create", "change")
    git_in(repo, "reset", "--quiet", "--soft", base)
    git_in(repo, "branch", "--force", "main")
    commit(repo, {"!first.py": [FIRST_LINE], "~last.py": [LAST_LINE]}, TITLE)

    repository = Repository.discover(repo)
    checkpoint = capture(repository, resolve(repository, ChangeSpec(commit="HEAD")), Config())
    added = {file.path: sorted(file.diff.added_lines) for file in checkpoint.included}
    sarif = repo.with_name(f"{repo.name}.sarif")
    sarif.write_text(json.dumps(make_sarif(random.Random(seed), added, findings)))
    return sarif
