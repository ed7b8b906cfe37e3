"""Runs every benchmark, one after another. Each prints a Markdown table. Run it on an idle machine."""

import subprocess
import sys

for name in ("workbench", "commands", "stats", "prelabel", "retrieval", "bisecting", "verify"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
