"""Reviewing a change: the static checks, then the chosen model."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from cervello_tui.config import GUIDELINES_FILE
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Claim
from cervello_tui.domain.reviewer import SECRETS, is_exploratory, model_reviewer
from cervello_tui.domain.run import Problem, Run
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import count, listed
from cervello_tui.engine import findings, models, recording, turns
from cervello_tui.engine.core import Engine
from cervello_tui.engine.review.static_checks import run_checks
from cervello_tui.git.endpoints import DEEPEN, lacks_parent
from cervello_tui.providers import prompts
from cervello_tui.providers.backend import CapReachedError, ModelError
from cervello_tui.providers.names import canonical, destination
from cervello_tui.review import ruff
from cervello_tui.review.report import Preview, Progress, Report
from cervello_tui.store import runs
from cervello_tui.store.database import StoreError

__all__ = ["Preview", "Progress", "Report", "last_commits", "preview", "review", "reviewer_name"]

#: Stands for whichever model the user has chosen.
CHOSEN = ""
#: What a part's answer usually takes, thinking included. It serves only the estimate in a preview.
_USUAL_OUTPUT_TOKENS = 2500
_SAMPLE = 10


@dataclass
class _ModelResult:
    run: Run
    paid: Usage = field(default_factory=Usage)
    #: The ids of what a fresh run raised. Earlier runs of the same reviewer may have raised more.
    only: Collection[str] | None = None
    stopped: ModelError | None = None


async def review(
    engine: Engine,
    checkpoint: Checkpoint,
    *,
    fresh: bool = False,
    seed: int | None = None,
    model: str | None = CHOSEN,
    static: bool = True,
    by: str | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Report:
    """A reviewer that fails is part of the report, not an error. Cancelling keeps what is finished.

    With `static=False`, the built-in checks still inform the model, but raise no findings of their own.
    `by` signs the new runs, as `agent:NAME`.
    """
    tell = on_progress or (lambda _: None)
    name = _named(engine, model)
    reviewer = name and reviewer_name(engine, checkpoint, name)
    signed = {"by": by} if by else {}
    done: list[Run] = []
    remarks: list[Claim] = []
    async with turns.alone(engine, "checks", checkpoint.id):
        async for run, claims, reused in run_checks(engine, checkpoint, fresh=fresh, users=static):
            if run.reviewer != SECRETS:
                remarks += claims
            if static:
                if not reused:
                    run = replace(run, settings=run.settings | signed)
                    recording.record(engine, checkpoint, run, claims)
                    tell(Progress(run.reviewer, 0, 0, f"{run.reviewer}: {run.outcome}"))
                done.append(run)
    if not (name and reviewer and checkpoint.included):
        return _report(engine, checkpoint, done, None)
    run = Run(checkpoint.id, reviewer, settings={"strategy": engine.strategy, "seed": seed, **signed})
    # A hook that starts while the workbench reviews the same change waits for that result, and pays nothing.
    waiting = partial(tell, Progress(run.reviewer, 0, 0, "Waiting for the same review in another process"))
    async with turns.alone(engine, "review", run.checkpoint, run.reviewer, run.settings["seed"], on_wait=waiting):
        result = await _by_model(engine, checkpoint, name, run, remarks, fresh, seed, tell)
    return _report(engine, checkpoint, [*done, result.run], result)


def reviewer_name(engine: Engine, checkpoint: Checkpoint, model: str) -> str:
    return model_reviewer(model, engine.strategy, prompts.load("review").version, models.guidelines(engine, checkpoint))


def last_commits(engine: Engine, number: int) -> tuple[list[ChangeSpec], list[str]]:
    """The last commits, oldest first, and notices. Merges are left out: their changes are those of other commits."""
    if not engine.repo.find_commit("HEAD"):
        raise CervelloError("This repository has no commits yet. Review without --last.")
    commits = engine.repo.commits("--no-merges", "--topo-order", f"--max-count={number}", "HEAD")
    edge = [commit.id for commit in commits if lacks_parent(engine.repo, commit)]
    specs = [ChangeSpec(commit=commit.id) for commit in reversed(commits) if commit.id not in edge]
    if not edge:
        return specs, []
    cause = f"the history stops at {listed([id[:8] for id in edge])}, whose parent is missing. {DEEPEN}"
    if not specs:
        raise CervelloError(f"No commit can be reviewed: {cause}")
    return specs, [f"Only {count(len(specs), 'commit')} of the last {number:,} can be reviewed: {cause}"]


async def preview(
    engine: Engine, checkpoint: Checkpoint, model: str | None = CHOSEN, *, static: bool = True, quick: bool = False
) -> Preview:
    """What a review would send. It sends none of it, and needs no key or consent.

    `quick` makes only a sample of a big change's prompts, and estimates the rest from them.
    """
    from cervello_tui.engine import context
    from cervello_tui.review.plan import ANSWER_TOKENS, Plan

    if not (name := _named(engine, model)):
        raise CervelloError("No model is chosen, so nothing would be sent. Name one with --model.")
    backend = models.backend_of(engine, name)
    try:
        if not models.needs_consent(engine, name):
            # With the server down, the configured window is the best guess.
            with suppress(ModelError):
                await backend.prepare()
    finally:
        await backend.close()
    checks = run_checks(engine, checkpoint, users=static)
    remarks = [claim async for run, claims, _ in checks for claim in claims if run.reviewer != SECRETS]
    retriever = None if engine.strategy == "diff" else context.retriever(engine, checkpoint)
    plan = await asyncio.to_thread(
        Plan, checkpoint, models.guidelines(engine, checkpoint), backend.room(ANSWER_TOKENS), retriever, remarks
    )
    sample = plan.parts[:: len(plan.parts) // _SAMPLE + 1] if quick else plan.parts
    texts = tuple([(await asyncio.to_thread(plan.request, part)).prompt for part in sample])
    scale = len(plan.parts) / max(1, len(sample))
    sizes = [prompts.estimate_tokens(plan.system + text) for text in texts]
    cost = sum((Usage(dollars=backend.price(size, _USUAL_OUTPUT_TOKENS)) for size in sizes), Usage())
    return Preview(
        checkpoint=checkpoint,
        reviewer=reviewer_name(engine, checkpoint, name),
        destination=destination(name),
        system=plan.system,
        requests=len(plan.parts),
        prompts=texts,
        context_files=tuple(sorted(plan.quoted - checkpoint.by_path.keys())),
        tokens=round(sum(sizes) * scale),
        dollars=None if cost.dollars is None else cost.dollars * scale,
        cap=engine.budget.cap,
        problems=tuple(plan.problems),
        has_second_pass=engine.strategy in ("checked", "verified"),
    )


def _named(engine: Engine, model: str | None) -> str | None:
    if model == CHOSEN:
        return models.chosen(engine, "model")
    return None if model is None else canonical(model)


async def _by_model(
    engine: Engine,
    checkpoint: Checkpoint,
    name: str,
    run: Run,
    remarks: Sequence[Claim],
    fresh: bool,
    seed: int | None,
    tell: Callable[[Progress], object],
) -> _ModelResult:
    earlier = [
        stored
        for stored in runs.load(engine.store, checkpoint.id)
        if stored.reviewer == run.reviewer
        and stored.settings.get("seed") == seed
        and not fresh
        # A run from a label file has neither: its findings lack their code and calls.
        and (stored.reviewed or stored.problems)
    ]
    if complete := [stored for stored in earlier if stored.outcome == "complete"]:
        return _ModelResult(complete[-1])
    from cervello_tui.engine.review.by_model import ModelReview
    from cervello_tui.engine.review.earlier import nearest

    before = None if fresh or seed is not None else nearest(engine, checkpoint, run.reviewer)
    try:
        async with models.open_model(engine, name, fresh=fresh, seed=seed) as model:
            work = ModelReview(engine, checkpoint, model, earlier[-1] if earlier else run, tell)
            await work.review(remarks, before)
    except StoreError:
        raise
    except CervelloError as error:
        # The model could not be opened, so there is no run to store.
        problem = Problem(str(error), tuple(file.path for file in checkpoint.included))
        return _ModelResult(replace(run, outcome="failed", problems=(problem,)), stopped=ModelError(str(error)))
    return _ModelResult(work.run, work.paid, work.raised if fresh else None, model.stopped)


def _report(engine: Engine, checkpoint: Checkpoint, done: list[Run], result: _ModelResult | None) -> Report:
    reviewers = {run.reviewer for run in done}
    raised = [finding for finding in findings.of_change(engine, checkpoint) if finding.reviewer in reviewers]
    if result and result.only is not None:
        raised = [each for each in raised if each.reviewer != result.run.reviewer or each.id in result.only]
    read = {file.path for file in (checkpoint.included if result else ruff.readable(checkpoint))}
    notices = [notice for notice in checkpoint.notices if not (engine.choices.guidelines and GUIDELINES_FILE in notice)]
    if result and is_exploratory(result.run.reviewer):
        notices.append("This review is exploratory: a coding CLI has settings and tools that are not recorded.")
    stopped = result.stopped if result and result.run.outcome != "complete" else None
    return Report(
        checkpoint=checkpoint,
        runs=tuple(done),
        findings=tuple(finding for finding in raised if not finding.set_aside),
        hidden=tuple(finding for finding in raised if finding.set_aside),
        unread=tuple(file.path for file in checkpoint.included if file.path not in read),
        notices=tuple(notices),
        usage=result.paid if result else Usage(),
        stopped=str(stopped or ""),
        capped=isinstance(stopped, CapReachedError),
    )
