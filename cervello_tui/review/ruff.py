"""The built-in reviewer: ruff's defect rules, on the lines that a change adds to Python files."""

import json
import os
import re
import shlex
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from cervello_tui.checkpoint.tree import write_file
from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Claim, Evidence, Location
from cervello_tui.review.ruff_rules import NOT_IN_TESTS, RULES

_SYNTAX = "invalid-syntax"
#: A change must not switch its own findings off, so the repository's settings count for nothing. The newest
#: target accepts every version's syntax and built-in names.
_OPTIONS = ("--isolated", "--no-cache", "--no-respect-gitignore", "--exit-zero", "--target-version=py314")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|testing/|conftest\.py$|test_[^/]*$|tests\.py$)|_test\.py$")
_SECONDS = 120
_MAX_OUTPUT = 256 << 20


def readable(checkpoint: Checkpoint) -> list[FileChange]:
    return [file for file in checkpoint.included if file.path.endswith((".py", ".pyi"))]


async def check(checkpoint: Checkpoint) -> list[Claim]:
    files = [file for file in readable(checkpoint) if file.added]
    claims: list[Claim] = []
    unparsed = set()
    for result in await _run(files) if files else []:
        file = files[int(Path(result["filename"]).parent.name)]
        if (claim := _claim(file, result)) and not (claim.rule == _SYNTAX and file in unparsed):
            claims.append(claim)
            if claim.rule == _SYNTAX:
                # The errors after a file's first are mostly its echoes.
                unparsed.add(file)
    return claims


def program() -> str:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    try:
        return os.fsdecode(find_ruff_bin())
    except FileNotFoundError:
        raise CervelloError("ruff is missing from Cervello's environment. Install Cervello again.") from None


async def _run(files: Sequence[FileChange]) -> list[dict[str, Any]]:
    from cervello_tui.sandbox import process

    with process.scratch_directory() as directory:
        for number, file in enumerate(files):
            # Only `__init__.py` and `.pyi` mean anything to a rule, and any other name might be excluded by default.
            name = "__init__" if Path(file.path).stem == "__init__" else "module"
            # From the decoded lines, since ruff refuses what is not UTF-8.
            source = "".join(f"{line}\n" for line in file.diff.new_lines).replace("\r", "\n")
            write_file(directory, f"{number}/{name}{Path(file.path).suffix}", source.encode())
        done = await process.run(
            [program(), "check", *_OPTIONS, "--output-format=json", f"--select={','.join(RULES)}", "."],
            cwd=directory,
            env={},
            timeout=_SECONDS,
            max_output=_MAX_OUTPUT,
            errors_apart=True,
        )
    if done.exit_code or done.truncated:
        cause = f"took over {_SECONDS} s" if done.timed_out else f"failed: {done.errors.strip()[-300:]}"
        raise CervelloError(f"ruff {cause}. List generated files under `exclude` in your config.")
    results: list[dict[str, Any]] = json.loads(done.output)
    return results


def _line_of(file: FileChange, row: int) -> int:
    """Python ends a line at a lone CR too, where git does not."""
    ends = _last_rows(file)
    return min(bisect_left(ends, row) + 1, len(ends))


@lru_cache(maxsize=1)
def _last_rows(file: FileChange) -> list[int]:
    return list(accumulate(line.count("\r") + 1 for line in file.diff.new_lines))


def _claim(file: FileChange, result: dict[str, Any]) -> Claim | None:
    diff, code = file.diff, result["code"] or _SYNTAX
    start, end = (_line_of(file, result[name]["row"]) for name in ("location", "end_location"))
    if diff.added_lines.isdisjoint(range(start, end + 1)) or (
        code.startswith(NOT_IN_TESTS) and _TEST_FILE.search(file.path)
    ):
        return None
    # A mask that stands where a name stood is our doing, not the author's.
    if code in (_SYNTAX, "F821") and "[masked" in diff.new_lines[start - 1]:
        return None
    # Trying a name to see whether it exists is an idiom.
    if code == "F821" and any(re.match(r"\s*except\b.*NameError", line) for line in diff.new_lines[end : end + 5]):
        return None
    category, severity = RULES.get(code, ("logic", "major"))
    rule = f"Rule {code}: {result['url']}" if result.get("url") else "Python cannot parse this file."
    command = ["ruff", "check", "--isolated", *([f"--select={code}"] if code in RULES else []), "--", file.path]
    return Claim(
        location=Location(file.path, start, end),
        category=category,
        severity=severity,
        title=result["message"],
        explanation=rule,
        suggestion=(result.get("fix") or {}).get("message") or "",
        evidence=(Evidence("check", f"ruff reports {code}.", shlex.join(command), 1),),
        rule=code,
    )
