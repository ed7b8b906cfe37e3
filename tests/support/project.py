"""A real repository to test in, and the product's entry points on it."""

import json
import subprocess
import sys
from pathlib import Path

from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.domain.run import Run
from cervello_tui.engine import changes, recording
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.store import findings

OWNER = "owner@example.com"
CERVELLO = [sys.executable, "-m", "cervello_tui"]


def claim(path, line, title="It breaks", end=None, **more):
    facts = {"category": "logic", "severity": "major"} | more
    return Claim(location=Location(path, line, end or line), title=title, **facts)


class Project:
    def __init__(self, root: Path, *init_options):
        self.root = root
        if not (root / ".git").exists():
            root.mkdir(parents=True, exist_ok=True)
            self.git("init", "--quiet", "--initial-branch=main", "--template=", *init_options)

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write each path's text or bytes; None deletes it."""
        for path, content in files.items():
            target = self.root / path
            if content is None:
                target.unlink()
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def engine(self, **choices):
        return Engine.open(self.root, Choices(**choices))

    def capture(self, **spec):
        return changes.capture(self.engine(), ChangeSpec(**spec))

    def raise_findings(self, *claims, reviewer="tool", **spec):
        """Record a complete run with these claims on the change as it now stands."""
        checkpoint = self.capture(**spec)
        reviewed = tuple(file.path for file in checkpoint.included)
        run = Run(checkpoint.id, reviewer, "complete", reviewed, claims=len(claims))
        return recording.record(self.engine(), checkpoint, run, claims)

    def run(self, *arguments, status=0, stdin=None, cwd=None):
        """Run `cervello` as its own process."""
        done = subprocess.run(
            [*CERVELLO, *map(str, arguments)], cwd=cwd or self.root, input=stdin or "", capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr and "cervello: Unexpected" not in done.stderr, done.stderr
        assert done.returncode == status, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--format", "json", status=status).stdout)

    def stored(self):
        """Every stored finding, by title, as a new process would read it."""
        return {finding.title: finding for finding in findings.select(self.engine().store)}

    def verdicts(self):
        return {title: finding.label for title, finding in self.stored().items()}
