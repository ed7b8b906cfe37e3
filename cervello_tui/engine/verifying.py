"""Reproducing a finding in the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cervello_tui.checkpoint.capture import base_rules
from cervello_tui.checkpoint.tree import BaseGoneError, Tree
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Evidence, Finding
from cervello_tui.engine import changes, context, models
from cervello_tui.engine.core import Engine
from cervello_tui.providers.model import Model, ModelError
from cervello_tui.reproduce import briefing, proving, reproduction, toolchains, writing
from cervello_tui.reproduce.layout import copy_candidate, laid_out
from cervello_tui.reproduce.proving import Trial
from cervello_tui.reproduce.reproduction import Reproduction
from cervello_tui.reproduce.results import Verdict, compare
from cervello_tui.reproduce.running import Bench
from cervello_tui.sandbox import confined
from cervello_tui.sandbox.job import Limits, SandboxError
from cervello_tui.store import findings

Progress = Callable[[str], object]
SECONDS = Limits().seconds


class Judged(NamedTuple):
    verdict: Verdict
    exit_code: int
    output: str
    reason: str


def silent(_: str) -> None:
    pass


async def verify(
    engine: Engine,
    finding: Finding,
    *,
    test: Path | None = None,
    model: Model | None = None,
    timeout: float = SECONDS,
    on_progress: Progress = silent,
    by: str | None = None,
) -> Finding:
    """Run the user's test, or one that the model writes, and store what it shows. A gap is stored too, not raised.

    Raises `CervelloError` where no test can be had: the file is unfit, no model is chosen, or its call fails.
    An agent signs `by` as `agent:NAME`.
    """
    given = finding
    finding, tree = as_raised(engine, given)
    own = reproduction.read(test, engine.repo.root, finding) if test else None
    try:
        # Whatever stops any test from running is found before a model is paid.
        bench = await bench_for(engine, finding, timeout)
        paths = await asyncio.to_thread(tree.paths)
        if not tree.read([finding.location.path]).get(finding.location.path):
            raise SandboxError(f"{finding.location.path} is deleted, empty or excluded, so no test can run its lines.")
        if own:
            on_progress("Running the test in the sandbox")
            trial = await proving.try_test(bench, tree, finding.location, own)
        else:
            cure = "Choose one with --model, or bring a test with --test."
            async with model_or_chosen(engine, model, cure) as writer:
                path = reproduction.place(finding, paths)
                trial = await _written(engine, bench, tree, finding, path, writer, on_progress)
        evidence = await proving.evidence_of(bench, tree, trial, on_progress)
    except (SandboxError, toolchains.ToolchainError, BaseGoneError) as error:
        evidence = proving.gap(str(error))
    except writing.NoTestError as error:
        evidence = proving.gap(f"The model wrote no test. {error}")
    if by:
        evidence = replace(evidence, details=evidence.details | {"asked_by": by})
    return add_evidence(engine, given, evidence)


async def _written(
    engine: Engine, bench: Bench, tree: Tree, finding: Finding, path: str, model: Model, on_progress: Progress
) -> Trial:
    on_progress(f"Asking {model.name} for a test")
    retriever, room = context.retriever(engine, tree.checkpoint), await writing.room(model, "reproduce")
    told = (await asyncio.to_thread(briefing.brief, finding, tree, retriever, room, with_example=True)).text
    test = await writing.write(model, told, path)
    on_progress("Running the test in the sandbox")
    first = await proving.try_test(bench, tree, finding.location, test)
    if first.conclusion.kind != "broken":
        return first
    on_progress("The test is broken; asking for a repair")
    try:
        test = await writing.repair(model, told, test, f"{first.conclusion.reason}\n{first.attempt.output}")
    except (ModelError, writing.NoTestError) as error:
        reason = f"{first.conclusion.reason}\nThe model did not repair it: {error}"
        return replace(first, conclusion=first.conclusion._replace(reason=reason))
    on_progress("Running the repaired test")
    return await proving.try_test(bench, tree, finding.location, test)


async def judge_candidate(
    engine: Engine,
    finding: Finding,
    directory: Path,
    *,
    timeout: float = SECONDS,
    on_output: Callable[[bytes], object] | None = None,
) -> Judged:
    """Run a verified finding's test, in the sandbox, on a copy of another version of the project.

    Only the same test failing on an assertion is `bad`. One that cannot run there, or runs out of time, is `skip`.
    """
    test = stored_test(finding)
    bench = await bench_for(engine, finding, timeout)
    rules, _ = base_rules(engine.repo, engine.repo.find_commit("HEAD"), engine.config)
    async with laid_out(partial(copy_candidate, engine.repo, rules, directory)) as copy:
        attempt = await bench.run(copy, test, on_output=on_output)
    verdict, why = compare(attempt, test)
    return Judged(verdict, attempt.exit_code, attempt.output, f"Here {why}.")


def as_raised(engine: Engine, finding: Finding) -> tuple[Finding, Tree]:
    """The finding in its own checkpoint. One that was carried into a later change has its place in that one."""
    tree = changes.tree(engine, changes.stored(engine, finding.checkpoint))
    return findings.with_ids(engine.store, [finding.id])[0], tree


def passed_on_base(finding: Finding) -> bool:
    """Whether the base is known to be a GOOD for a bisect with this finding's test."""
    return proving.passed_on_base(finding)


def stored_test(finding: Finding) -> Reproduction:
    if test := reproduction.stored(finding):
        return test
    raise CervelloError(f"This finding is not verified, so it has no test. Run `cervello verify {finding.id}` first.")


async def bench_for(engine: Engine, finding: Finding, timeout: float) -> Bench:
    path = finding.location.path
    if not (runner := reproduction.runner_of(path)):
        raise toolchains.ToolchainError(
            f"There is no runner for {path}: only Python, JavaScript and TypeScript have one."
        )
    if problem := confined.problem():
        raise SandboxError(f"There is no sandbox, and no test runs outside one. {problem}")
    return Bench(engine.repo, await toolchains.find(runner, engine.repo, path), path, Limits(seconds=timeout))


@asynccontextmanager
async def model_or_chosen(engine: Engine, model: Model | None, cure: str) -> AsyncIterator[Model]:
    if model:
        yield model
    elif name := models.chosen(engine, "model"):
        async with models.open_model(engine, name) as opened:
            yield opened
    else:
        raise CervelloError(f"This needs a model. {cure}")


def add_evidence(engine: Engine, finding: Finding, evidence: Evidence) -> Finding:
    """The same result twice in a row is stored once."""
    with engine.store.transaction():
        (stored,) = findings.with_ids(engine.store, [finding.id])
        if stored.evidence[-1:] == (evidence,):
            return replace(finding, evidence=stored.evidence)
        findings.add_evidence(engine.store, finding.id, evidence)
    return replace(finding, evidence=(*stored.evidence, evidence))
