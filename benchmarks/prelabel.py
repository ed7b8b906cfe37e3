"""Times `cervello prelabel` on 200 findings of a 50,000-line change, against a server that takes 1 s a call."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.make_big_repo import SIZES, make_repo
from tests.support.model_server import ModelServer

FINDINGS = 200
CALL_SECONDS = 1.0


def main() -> None:
    print("| Protocol | Findings | Seconds | One at a time, at least | Faster by | Calls at once |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "repo"
        sarif = make_repo(root, *SIZES["large"], FINDINGS, 0)
        apart = {"CERVELLO_CONFIG": f"{folder}/config.toml", "CERVELLO_STORE": f"{folder}/store"}

        def cervello(*arguments: object, **env: str) -> str:
            command = [sys.executable, "-m", "cervello_tui", *map(str, arguments), "--base", "main", "--format", "json"]
            return subprocess.run(
                command, cwd=root, env=os.environ | apart | env, check=True, capture_output=True, text=True
            ).stdout

        cervello("import", sarif)
        for labeler in ("anthropic:claude-haiku-5-5", "ollama:tiny"):
            with ModelServer() as server:
                server.delay = CALL_SECONDS
                started = time.perf_counter()
                done = json.loads(cervello("prelabel", "--labeler", labeler, **server.environment))["prelabelled"]
                seconds = time.perf_counter() - started
            serial = len(server.calls) * CALL_SECONDS
            print(
                f"| {labeler.partition(':')[0]} | {done} | {seconds:.1f} | {serial:.0f} "
                f"| {serial / seconds:.1f}× | {server.most_at_once} |"
            )


if __name__ == "__main__":
    main()
