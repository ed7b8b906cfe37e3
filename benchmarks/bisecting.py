"""`cervello bisect` against `git bisect run`, on 4,000 commits with a test that waits one second."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.histories import build, line

COMMITS = 4000
CULPRITS = (412, 1999, 3571)
JOBS = (2, 8)
BISECT = (sys.executable, "-m", "cervello_tui", "bisect", "--model", "none", "--format", "json")


def timed(root: Path, *command: str) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=root, input="", capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout


def main() -> None:
    seconds: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        timed(root, "git", "init", "--quiet", "--initial-branch=main")
        # An installed package is compiled already, so one run that is not timed does that here.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(root / ".git/compiled")
        ids = build(root, line(COMMITS), lambda number: {"number": f"{number}\n"})
        timed(root, *BISECT, ids[-2], "--", "grep", "-qv", str(COMMITS), "number")
        for culprit in CULPRITS:
            check = ("sh", "-c", f"sleep 1; read n < number; test $n -lt {culprit}")
            timed(root, "git", "bisect", "start", ids[-1], ids[0])
            seconds.setdefault("git bisect run", []).append(timed(root, "git", "bisect", "run", *check)[0])
            assert timed(root, "git", "rev-parse", "refs/bisect/bad")[1].strip() == ids[culprit]
            timed(root, "git", "bisect", "reset")
            for jobs in JOBS:
                took, output = timed(root, *BISECT, ids[0], "--jobs", str(jobs), "--", *check)
                assert json.loads(output)["first_bad"] == ids[culprit]
                seconds.setdefault(f"cervello bisect --jobs {jobs}", []).append(took)
    gits = statistics.median(seconds["git bisect run"])
    print(f"| {COMMITS:,} commits, {len(CULPRITS)} culprits | Median, s | Range, s | Against git |\n|---|---|---|---|")
    for name, times in seconds.items():
        median = statistics.median(times)
        print(f"| `{name}` | {median:.2f} | {min(times):.2f} to {max(times):.2f} | {gits / median:.2f}× |")


if __name__ == "__main__":
    main()
