"""The reviewers that need no model: the built-in checks, and those in the user's config."""

import asyncio
import shlex
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cervello_tui import __version__
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Claim, Evidence, Location
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.reviewer import RUFF, SECRETS
from cervello_tui.domain.run import Problem, Run
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import digest, listed, one_line
from cervello_tui.engine import changes
from cervello_tui.engine.core import Engine
from cervello_tui.review import ruff, secrets
from cervello_tui.store import findings, runs

_MAX_OUTPUT = 256 << 20


class _Found(NamedTuple):
    claims: list[Claim]
    invalid_location: int = 0


class _Check(NamedTuple):
    reviewer: str
    #: Changes whenever the check may find something else.
    version: str
    paths: Sequence[str]
    run: Callable[[], Awaitable[_Found]]


class Checked(NamedTuple):
    run: Run
    claims: Sequence[Claim]
    #: Whether it came from the store.
    reused: bool = False


async def run_checks(
    engine: Engine, checkpoint: Checkpoint, *, fresh: bool = False, users: bool = True
) -> AsyncIterator[Checked]:
    """Each check's result, quickest first. Nothing is stored here."""
    earlier = {run.reviewer: run for run in runs.load(engine.store, checkpoint.id) if run.reviewed or run.problems}
    stored = findings.of_checkpoint(engine.store, checkpoint.id) if earlier and not fresh else []
    for check in _checks(engine, checkpoint, users):
        last = earlier.get(check.reviewer)
        if not fresh and last and last.outcome == "complete" and last.settings.get("version") == check.version:
            yield Checked(last, [finding for finding in stored if finding.reviewer == check.reviewer], reused=True)
        elif check.paths:
            run = Run(checkpoint.id, check.reviewer, settings={"version": check.version})
            # A check that fails at every launch leaves one failed run, not one for each.
            yield await _run(check, replace(run, id=last.id) if last and last.outcome == "failed" else run)


def _checks(engine: Engine, checkpoint: Checkpoint, users: bool) -> list[_Check]:
    async def find_secrets() -> _Found:
        return _Found(secrets.added_secrets(checkpoint))

    async def run_ruff() -> _Found:
        return _Found(await ruff.check(checkpoint))

    included = [file.path for file in checkpoint.included]
    secret_files = [file.path for file in checkpoint.files if file.excluded == "secret_file"]
    return [
        _Check(SECRETS, __version__, included + secret_files, find_secrets),
        _Check(RUFF, __version__, [file.path for file in ruff.readable(checkpoint)], run_ruff),
        *(
            _Check(f"check:{name}", digest(command), included, partial(_users_check, engine, checkpoint, name, command))
            for name, command in engine.config.checks.items()
            if users
        ),
    ]


async def _run(check: _Check, run: Run) -> Checked:
    started = time.monotonic()
    try:
        claims, invalid = await check.run()
    except CervelloError as error:
        problem = Problem(one_line(mask_text(str(error))), tuple(check.paths))
        return Checked(replace(run, outcome="failed", problems=(problem,)), [])
    usage = Usage(seconds=time.monotonic() - started)
    run = replace(run, outcome="complete", reviewed=tuple(check.paths), usage=usage)
    return Checked(replace(run, claims=len(claims) + invalid, invalid_location=invalid), claims)


async def _users_check(engine: Engine, checkpoint: Checkpoint, name: str, command: Sequence[str]) -> _Found:
    """Runs in a copy of the project, so that it reads the checkpoint and cannot write to the repository by accident."""
    from cervello_tui.git.runner import outside_environment
    from cervello_tui.importers import formats, placing
    from cervello_tui.sandbox import process

    cure = f"Check `checks.{name}` in your config: it must print SARIF on stdout."
    if not command:
        raise CervelloError(f"The check has no command. {cure}")
    tree = changes.tree(engine, checkpoint)
    with process.scratch_directory() as directory:
        await asyncio.to_thread(tree.write, directory)
        try:
            done = await process.run(
                [str(Path(command[0]).expanduser()) if command[0].startswith("~") else command[0], *command[1:]],
                cwd=directory,
                env=outside_environment(),
                timeout=engine.config.timeout,
                max_output=_MAX_OUTPUT,
                errors_apart=True,
            )
        except OSError as error:
            raise CervelloError(f"{command[0]} cannot be started: {error.strerror}. {cure}") from None
        if edited := await asyncio.to_thread(_edited_files, checkpoint, directory):
            raise CervelloError(
                f"It edited its copy of {listed(edited)}, so its line numbers cannot be trusted. "
                f"Switch fixing off in `checks.{name}`, as ruff's --no-fix does."
            )
    if done.timed_out:
        raise CervelloError(f"It took over {engine.config.timeout:g} s. Raise `timeout` in your config.")
    # Most tools exit 1 when they find something, so the output decides whether the check worked.
    said = mask_text(done.errors).strip()[-300:].rstrip(".") or "nothing on stderr"
    if done.exit_code < 0 or not done.output.strip():
        raise CervelloError(f"It exited {done.exit_code} with no whole report ({said}). {cure}")
    reading = formats.read(done.output.encode(), "Its output")
    if reading.failed or (done.exit_code and not reading.results):
        raise CervelloError(f"It exited {done.exit_code} and did not finish its work ({said}). Try it by hand.")
    placed = placing.place(reading.results, tree).by_tool.values()
    evidence = (Evidence("check", f"Reported by {name}.", mask_text(shlex.join(command)), done.exit_code),)
    claims = [replace(claim, evidence=evidence) for tool in placed for claim in tool.claims]
    on_changed_lines = [claim for claim in claims if cites_changed_lines(checkpoint, claim.location)]
    return _Found(on_changed_lines, sum(len(tool.invalid) for tool in placed))


def cites_changed_lines(checkpoint: Checkpoint, location: Location) -> bool:
    path, start_line, end_line = location
    return not checkpoint.by_path[path].diff.changed_lines.isdisjoint(range(start_line, end_line + 1))


def _edited_files(checkpoint: Checkpoint, copy: Path) -> list[str]:
    files = (file for file in checkpoint.included if (copy / file.path).is_file() and file.status != "deleted")
    return [file.path for file in files if (copy / file.path).read_bytes() != file.content()]
