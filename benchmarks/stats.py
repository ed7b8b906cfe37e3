"""Times `cervello stats` and label files on a store with 100,000 labelled findings."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cervello_tui.domain.clock import now
from cervello_tui.domain.finding import CATEGORIES, SEVERITIES, Finding, Location
from cervello_tui.domain.label import Label, Mark, Verdict
from cervello_tui.domain.run import Run
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import digest
from cervello_tui.store import findings, labels, runs
from cervello_tui.store.database import Store

#: Each made-up reviewer's true precision, and what one of its runs costs.
REVIEWERS = {
    "anthropic:large+checked-v1": (0.86, Usage(dollars=0.42, seconds=40)),
    "anthropic:small+context-v1": (0.62, Usage(dollars=0.02, seconds=9)),
    "ollama:local+diff-v1": (0.38, Usage(seconds=55)),
    "check:linter": (0.93, Usage(seconds=0.1)),
    "scanner": (0.5, Usage(dollars=None)),
}
LABELER = "anthropic:small"
OWNER = "owner@example.com"
_HOUR = 3_600_000_000


def fill(store: Store, total: int = 100_000, per_change: int = 40, seed: int = 0) -> None:
    """Store this many findings, each with a blind label and a pre-label that was then shown. They have no code."""
    chance = random.Random(seed)
    made_runs: list[Run] = []
    made: list[Finding] = []
    said, marks = [], []
    at = now() - (3 * total // per_change + 24) * _HOUR
    while len(made) < total:
        at += _HOUR
        change, ease = digest("change", seed, len(made_runs)), chance.gauss(0, 0.1)
        if chance.random() < 0.3:
            marks.append((change, Mark("read", OWNER, at=at)))
        for reviewer, (precision, usage) in REVIEWERS.items():
            claims = min(total - len(made), chance.randint(0, 2 * per_change // len(REVIEWERS)))
            invalid = int(chance.random() > precision + 0.3)
            spent = Usage(dollars=usage.dollars and usage.dollars * chance.uniform(0.5, 1.5), seconds=usage.seconds)
            run = Run(
                change,
                reviewer,
                "complete",
                claims=claims + invalid,
                invalid_location=invalid,
                usage=spent,
                id=digest(change, reviewer),
                at=at,
            )
            made_runs.append(run)
            for _ in range(claims):
                made.append(finding := _finding(chance, run, len(made)))
                verdict = _verdict(chance, precision + ease)
                answer = _verdict(chance, 0.8 if verdict == "real" else 0.3)
                said.append(
                    (finding.id, Label(LABELER, "model", answer, at + 1, reason="The guard above it misses this."))
                )
                said.append((finding.id, Label(OWNER, "owner", verdict, at + 2)))
                marks.append((finding.id, Mark("shown", OWNER, LABELER, at + 3)))
    with store.transaction():
        runs.save(store, *made_runs)
        findings.add(store, made)
        labels.insert_labels(store, said)
        labels.insert_marks(store, marks)


def _finding(chance: random.Random, run: Run, number: int) -> Finding:
    id, line = digest(run.id, number), chance.randint(1, 120)
    return Finding(
        id=id,
        alarm=id,
        checkpoint=run.checkpoint,
        run=run.id,
        reviewer=run.reviewer,
        location=Location(f"src/module_{chance.randrange(8)}.py", line, line + chance.randrange(4)),
        category=chance.choices(CATEGORIES, range(len(CATEGORIES), 0, -1))[0],
        severity=chance.choices(SEVERITIES, (1, 4, 5))[0],
        title=f"Finding {number} loses an update",
        explanation="Two requests read the same balance, and the later write undoes the earlier one. " * 3,
    )


def _verdict(chance: random.Random, real: float) -> Verdict:
    if chance.random() < 0.05:
        return "unsure"
    return "real" if chance.random() < real else "false_positive"


def _timed(directory: Path, store: str, *arguments: str) -> float:
    env = os.environ | {"CERVELLO_STORE": str(directory / store)}
    start = time.perf_counter()
    command = [sys.executable, "-m", "cervello_tui", *arguments]
    subprocess.run(command, cwd=directory, env=env, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    print("| Command, seconds | 10,000 findings | 100,000 findings |\n|---|---|---|")
    rows: dict[str, list[float]] = {}
    for total in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as scratch:
            directory = Path(scratch)
            subprocess.run(["git", "init", "--quiet", scratch], check=True)
            fill(Store(directory / "full"), total)
            for name, times, store, *arguments in (
                ("`stats`, median of 5", 5, "full", "stats"),
                ("`stats --format json`, with every breakdown, median of 5", 5, "full", "stats", "--format", "json"),
                ("`labels export`", 1, "full", "labels", "export", "out.jsonl"),
                ("`labels import`", 1, "empty", "labels", "import", "out.jsonl"),
                ("`stats --labels`", 1, "none", "stats", "--labels", "out.jsonl"),
            ):
                seconds = statistics.median(_timed(directory, store, *arguments) for _ in range(times))
                rows.setdefault(name, []).append(seconds)
    for name, (small, large) in rows.items():
        print(f"| {name} | {small:.2f} | {large:.2f} |")


if __name__ == "__main__":
    main()
