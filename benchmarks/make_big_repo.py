"""Generate a git repository with a large Python diff, and findings on it.

The repository has a branch ``main`` and, one commit ahead and checked out, a
branch ``change``. The diff between them has exactly the requested number of
changed lines (added plus removed). Its first added line holds FIRST_CHANGE and
its last holds LAST_CHANGE, for a screen timer to wait for. A SARIF 2.1.0 file
beside the repository has findings on added lines. The same seed and options
give the same commits and the same findings.
"""

import argparse
import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cervello_tui.git.runner import fixed_identity, run_git

SIZES = {
    "small": (10, 500),
    "large": (500, 50_000),
    "huge": (5_000, 500_000),
    "single": (1, 50_000),
}
FIRST_MARKER = "FIRST_CHANGE"
LAST_MARKER = "LAST_CHANGE"
FIRST_LINE, LAST_LINE = f'{FIRST_MARKER} = len("start") + 1', f'{LAST_MARKER} = len("end") + 1'
TITLE = "Rework the services"

_NEW_YEAR_2024 = 1_704_067_200
_NOUNS = ("order", "user", "cache", "token", "batch", "report", "route", "invoice")
_VERBS = ("load", "parse", "merge", "check", "render", "store", "fetch", "build")
_RULES = {
    "unchecked-none": "The value may be None here.",
    "off-by-one": "The range may skip its last item.",
    "swallowed-error": "The error is dropped without a trace.",
    "resource-leak": "The handle is not closed on every path.",
}
_STATEMENTS = (
    "{a} = self.{verb}_{b}({c}, timeout={n})",
    "{a} = [item.{b} for item in {c} if item.size > {n}]",
    '{a} = {{"{b}": {c}, "limit": {n}, "strict": True}}',
    'logger.debug("cannot {verb} %s after {n} tries", {a})',
    "{a} = {b}.get({c}) or {verb}_default({n})  # may be stale",
    '{a} = f"{{{b}.name}}/{verb}/{{{c}!r}}"',
    "{a} += sum(len(part) for part in {b}[:{n}])",
)
_BLOCKS = (
    "if {a} is not None and len({b}) < {n}:",
    "for {a} in sorted({b}.values())[:{n}]:",
    "with self.{verb}_lock({a}) as {b}:",
)


@dataclass
class Module:
    """Both versions of a file, and the numbers of the lines added to it."""

    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    added: list[int] = field(default_factory=list)

    def keep(self, *lines: str) -> None:
        self.old += lines
        self.new += lines

    def add(self, line: str) -> None:
        self.new.append(line)
        self.added.append(len(self.new))


def _code(rng: random.Random, templates: tuple[str, ...], depth: int) -> str:
    """Return one line; numbered names keep git from pairing unrelated lines."""
    a, b, c = (f"{rng.choice(_NOUNS)}_{rng.randrange(10_000)}" for _ in range(3))
    return "    " * depth + rng.choice(templates).format(
        a=a, b=b, c=c, verb=rng.choice(_VERBS), n=rng.randrange(1, 500)
    )


def make_module(rng: random.Random, changed: int, *, first: bool, last: bool) -> Module:
    """Return a valid Python module whose versions differ by ``changed`` lines."""
    module = Module()
    # The made-up names are undefined: keep a linter from adding findings of its own.
    module.keep("# ruff: noqa", '"""Service layer."""', "", "import logging", "")
    module.keep("logger = logging.getLogger(__name__)")
    if first:
        module.add(FIRST_LINE)
    module.keep("", "", "class Service:", '    """Keeps records in step."""')
    remaining = changed - first - last
    while remaining > 0:
        verb, noun = rng.choice(_VERBS), rng.choice(_NOUNS)
        name = f"{verb}_{noun}_{len(module.new)}"
        module.keep("", f"    def {name}(self, {noun}: dict[str, int]) -> int:")
        module.keep(f'        """{verb.title()} the {noun}.', "")
        module.keep("        Returns the number of rows touched.", '        """')
        module.keep(*(_code(rng, _STATEMENTS, 2) for _ in range(rng.randint(1, 4))))
        module.keep(_code(rng, _BLOCKS, 2), _code(rng, _STATEMENTS, 3))
        size = min(remaining, rng.randint(4, 24))
        removed = rng.randint(0, size // 2)
        module.old += [_code(rng, _STATEMENTS, 3) for _ in range(removed)]
        for _ in range(size - removed):
            module.add(_code(rng, _STATEMENTS, 3))
        module.keep(_code(rng, ("return len({a}) + {n}",), 2))
        remaining -= size
    if last:
        module.keep("", "")
        module.add(LAST_LINE)
    return module


def make_sarif(rng: random.Random, added: Mapping[str, Sequence[int]], count: int) -> dict[str, object]:
    """Return a SARIF log with ``count`` findings, each on its own added line."""
    places = [(path, line) for path, lines in added.items() for line in lines]
    if not 0 <= count <= len(places):
        raise ValueError(f"findings must be from 0 to {len(places)}, the added lines")
    results = []
    for path, line in sorted(rng.sample(places, count)):
        rule = rng.choice(list(_RULES))
        place = {"artifactLocation": {"uri": path}, "region": {"startLine": line}}
        results.append(
            {
                "ruleId": rule,
                "level": rng.choice(("error", "warning", "note")),
                "message": {"text": _RULES[rule]},
                "locations": [{"physicalLocation": place}],
            }
        )
    driver = {"name": "make_big_repo", "rules": [{"id": rule} for rule in _RULES]}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def git_in(repo: Path, *arguments: str) -> None:
    run_git(repo, *arguments, env=fixed_identity("Bench", _NEW_YEAR_2024))


def commit(repo: Path, files: dict[str, list[str]], message: str) -> None:
    for name, lines in files.items():
        path = repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
    git_in(repo, "add", "--all")
    git_in(repo, "commit", "--quiet", "--message", message)


def make_repo(repo: Path, files: int, lines: int, findings: int, seed: int = 0) -> Path:
    """Create the repository in the new folder ``repo``; return the SARIF's path."""
    if files < 1 or lines < 2 * files:
        raise ValueError("need at least one file, and two changed lines per file")
    repo = repo.resolve()
    sarif_path = repo.with_name(repo.name + ".sarif")
    for path in (repo, sarif_path):
        if path.exists():
            raise FileExistsError(f"{path} already exists")
    rng = random.Random(seed)
    share, extra = divmod(lines, files)
    modules = {
        f"src/pkg_{i // 50:04}/m{i:06}_{rng.choice(_NOUNS)}.py": make_module(
            rng, share + (i < extra), first=i == 0, last=i == files - 1
        )
        for i in range(files)
    }
    sarif = make_sarif(rng, {path: module.added for path, module in modules.items()}, findings)
    repo.mkdir(parents=True)
    git_in(repo, "init", "--quiet", "--initial-branch=main")
    commit(repo, {path: m.old for path, m in modules.items()}, "Add the services")
    git_in(repo, "switch", "--quiet", "--create", "change")
    commit(repo, {path: m.new for path, m in modules.items()}, TITLE)
    git_in(repo, "repack", "-adq")
    sarif_path.write_text(json.dumps(sarif, indent=1) + "\n", encoding="utf-8")
    return sarif_path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="folder to create")
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--files", type=int, help="overrides the size's file count")
    parser.add_argument("--lines", type=int, help="overrides its changed lines")
    parser.add_argument("--findings", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    files, lines = SIZES[args.size]
    files = files if args.files is None else args.files
    lines = lines if args.lines is None else args.lines
    try:
        print(make_repo(args.repo, files, lines, args.findings, args.seed))
    except (ValueError, FileExistsError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
