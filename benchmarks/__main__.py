"""Runs every benchmark, one after another. Each prints a Markdown table. Run it on an idle machine."""

import subprocess
import sys

failed = []
for name in ("workbench", "commands", "growth", "stats", "coverage", "prelabel", "retrieval", "bisecting", "verify"):
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
if failed:
    sys.exit(f"These benchmarks failed: {', '.join(failed)}.")
