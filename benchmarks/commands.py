"""How quickly the commands start."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.make_big_repo import SIZES, make_repo
from benchmarks.meter import CERVELLO, Meter, median

FINDINGS = 100
STARTS = 9


def main() -> None:
    files, lines = SIZES["small"]
    with tempfile.TemporaryDirectory() as scratch:
        meter = Meter(Path(scratch, "small"), {})
        imported = meter.once("import", make_repo(meter.repo, files, lines, FINDINGS), "--format=json")
        id = json.loads(imported.output)["findings"][0]["id"]
        commands = {
            "python -c pass": (sys.executable, "-c", "pass"),
            "cervello --help": (*CERVELLO, "--help"),
            "cervello findings": (*CERVELLO, "findings"),
            "cervello label": (*CERVELLO, "label", id, "real"),
        }
        costs = {name: median([meter.run(*command) for _ in range(STARTS)]) for name, command in commands.items()}
    print(f"Start to exit, on {files} files, {lines} changed lines and {FINDINGS} findings; median of {STARTS}.\n")
    print("| Command | ms | Against bare Python | Peak MiB |\n|---|--:|--:|--:|")
    bare = costs["python -c pass"].seconds
    for name, cost in costs.items():
        print(f"| `{name}` | {cost.seconds * 1000:.0f} | {cost.seconds / bare:.1f}× | {cost.mebibytes:.0f} |")


if __name__ == "__main__":
    main()
