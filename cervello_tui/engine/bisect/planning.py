"""What to bisect when the user has not said: the form's defaults, and a verified finding's range."""

import os
import re
import shlex
from pathlib import Path

from cervello_tui.domain.bisection import Plan
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.store import bisections, settings

COMMAND_SETTING = "bisect.command"
_MOST_JOBS = 8
_ASSIGNMENT = re.compile(r"\w+=")
_SHELL_SIGNS = re.compile(r"[|&;<>()$`*?~!\n]")


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_JOBS)


def latest_tag(engine: Engine, before: str = "HEAD") -> str:
    """The newest tag that is older than a commit and part of its history. Empty if there is none."""
    newest = ("--sort=-version:refname", "--sort=-creatordate", "--count=1", "--format=%(refname:short)")
    return engine.repo.ask("for-each-ref", f"--merged={before}", f"--no-contains={before}", *newest, "refs/tags") or ""


def last_plan(engine: Engine) -> Plan | None:
    """The latest that ran a command."""
    return next((run.plan for run in bisections.recent(engine.store, 50) if run.plan.command), None)


def default_command(engine: Engine) -> str:
    plan = last_plan(engine)
    return as_typed(plan) if plan else settings.get(engine.store, COMMAND_SETTING) or ""


def as_typed(plan: Plan) -> str:
    """The line that does the same from the root, where the form's commands run."""
    return plan.check if plan.directory == "." else f"cd {shlex.quote(plan.directory)} && {plan.check}"


def split(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise CervelloError(f"`{line}` cannot be read ({str(error).lower()}). Check its quotes.") from None


def command_of(line: str) -> tuple[str, ...]:
    """A typed line as a command. One that needs a shell gets one."""
    words = split(line)
    plain = shlex.join(words) == line.strip() or not _SHELL_SIGNS.search(line)
    return tuple(words) if plain and not _ASSIGNMENT.match(line.strip()) else ("sh", "-c", line.strip())


def from_root(engine: Engine, path: str) -> str:
    """A path as it was typed in the current directory."""
    typed = Path(path).absolute()
    return os.path.relpath(typed.parent.resolve() / typed.name, engine.repo.root)


def verified(engine: Engine, id: str) -> Finding:
    from cervello_tui.engine import findings, verifying

    finding = findings.get(engine, id)
    verifying.stored_test(finding)
    return finding


def range_of(engine: Engine, finding: Finding) -> tuple[str, str]:
    """GOOD and BAD for a verified finding's test."""
    from cervello_tui.engine import verifying

    checkpoint = changes.stored(engine, finding.checkpoint)
    bad = checkpoint.head or engine.repo.commit_id("HEAD")
    if checkpoint.base and verifying.passed_on_base(finding):
        if checkpoint.base == bad:
            raise CervelloError("The defect came with changes that are not committed, so there is no commit to find.")
        return checkpoint.base[:12], bad[:12]
    # The defect may be older than the change.
    root = engine.repo.commits("--max-parents=0", "--first-parent", bad)[0]
    return latest_tag(engine, checkpoint.base or bad) or root.id[:12], bad[:12]
