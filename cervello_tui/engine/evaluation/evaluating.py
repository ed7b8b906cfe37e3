"""Runs each case × configuration × repeat through the real review, each with a store of its own."""

import asyncio
import json
import shutil
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

from cervello_tui import __version__
from cervello_tui.config import Strategy
from cervello_tui.domain.clock import local_time, now
from cervello_tui.domain.evaluation import Attempt, Case, Configuration, Evaluation
from cervello_tui.domain.finding import Claim
from cervello_tui.domain.spend import Usage, money
from cervello_tui.domain.text import count, digest
from cervello_tui.engine import models
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.engine.evaluation import planning, reporting, under_way
from cervello_tui.engine.evaluation.planning import Plan
from cervello_tui.engine.evaluation.staging import Stage, stage_all
from cervello_tui.engine.review import reviewing
from cervello_tui.evaluation.report import Report, pending, slots
from cervello_tui.providers import prompts
from cervello_tui.providers.names import canonical
from cervello_tui.sandbox.process import scratch_directory
from cervello_tui.store import evaluations, runs

_HELDOUT_LOG = "heldout.jsonl"
#: Runs at once. Ollama answers one call at a time, so a second run would only add its wait to the latency.
_JOBS = {"anthropic": 4, "command": 2, "ollama": 1, "": 2}


class Progress(NamedTuple):
    message: str
    done: int = 0
    #: 0 before the runs start.
    total: int = 0
    #: Dollars, toward this command's cap.
    spent: float = 0.0


Listener = Callable[[Progress], object]


async def run(engine: Engine, plan: Plan, on_progress: Listener = lambda _: None) -> Report:
    """Each answer is stored as it comes, and the same plan takes up an evaluation that was cut short."""
    sources = planning.sources(engine, plan.selection)
    configurations = planning.configurations(engine, plan)
    named = {canonical(name) for name in plan.models}
    # Naming a model is consent to it, as with any flag. Otherwise the user's own store decides.
    askers = {
        each.model: replace(engine, choices=Choices(model=each.model)) if each.model in named else engine
        for each in configurations
        if each.model
    }
    settings = await _settings(engine, askers)
    agreed = {name for name, asker in askers.items() if models.agreed(asker, name)}
    evaluation = Evaluation(tuple(source.case for source in sources), configurations, plan.repeat, settings)
    with under_way.locked(engine, evaluation), scratch_directory() as scratch:
        on_progress(Progress(f"Laying out {count(len(sources), 'case')}"))
        stages, unavailable = await stage_all(engine, sources, scratch)
        evaluation = replace(evaluation, unavailable=unavailable)
        if not plan.fresh and (earlier := _unfinished(engine, evaluation)):
            evaluation = replace(evaluation, id=earlier.id)
            on_progress(Progress(f"Resuming the evaluation of {local_time(earlier.at)}; --fresh starts anew"))
        else:
            under_way.discard(engine, evaluation)
        evaluation = replace(evaluation, heldout_runs=log_heldout(engine, evaluation, "eval run"))
        # First, since a prune drops the changes that no stored evaluation has.
        evaluations.save(engine.store, evaluation)
        for case in evaluation.cases:
            if case.id in stages:
                evaluations.save_change(engine.store, case, stages[case.id].checkpoint)
        runner = _Runner(engine, evaluation, stages, agreed, on_progress)
        await runner.run_all(plan.jobs)
        if not runner.capped:
            under_way.discard(engine, evaluation)
    if runner.capped:
        evaluation = replace(evaluation, stopped=f"The spending cap of {money(engine.budget.cap)} stopped it.")
        evaluations.save(engine.store, evaluation)
    return await asyncio.to_thread(reporting.report_of, engine, evaluation)


async def _settings(engine: Engine, askers: Mapping[str, Engine]) -> dict[str, str | int | float]:
    """What every run shares. Asking for a model's room also refuses one that lacks consent or cannot be reached."""
    settings: dict[str, str | int | float] = {"cervello": __version__}
    if askers:
        from cervello_tui.review.plan import ANSWER_TOKENS

        # Loading code takes seconds, which would count as the latency of whichever runs came first.
        await asyncio.to_thread(import_module, "cervello_tui.engine.review.by_model")
        settings |= {"prompt": prompts.load("review").purpose, "timeout": engine.config.timeout}
        for name, asker in askers.items():
            async with models.open_model(asker, name) as model:
                settings[f"prompt_room of {name}"] = await model.room(ANSWER_TOKENS)
                await asyncio.to_thread(model.backend.load)
    return settings


def _unfinished(engine: Engine, evaluation: Evaluation) -> Evaluation | None:
    earlier = evaluations.latest_like(engine.store, evaluation)
    return earlier if earlier and pending(evaluation, evaluations.attempts(engine.store, earlier.id)) else None


def log_heldout(engine: Engine, evaluation: Evaluation, command: str) -> int:
    """Log a look at held-out cases, before it is taken. Returns the log's length, or 0 with no such case."""
    if not (cases := [case.id for case in evaluation.cases if case.split == "heldout"]):
        return 0
    entry = {
        "at": local_time(now()),
        "command": command,
        "evaluation": evaluation.id,
        "corpus_hash": evaluation.corpus_hash,
        "configurations": [configuration.name for configuration in evaluation.configurations],
        "repeat": evaluation.repeat,
        "cases": cases,
    }
    path = engine.store.directory / _HELDOUT_LOG
    with path.open("a", encoding="utf-8") as log:
        log.write(json.dumps(entry) + "\n")
    return path.read_bytes().count(b"\n")


def _provider(configuration: Configuration) -> str:
    return (configuration.model or "").partition(":")[0]


_Slot = tuple[Configuration, Case, int]


@dataclass
class _Runner:
    engine: Engine
    evaluation: Evaluation
    stages: dict[str, Stage]
    agreed: set[str]
    on_progress: Listener
    #: The models that the cap has stopped. Free ones go on.
    capped: set[str | None] = field(default_factory=set)
    done: int = 0
    total: int = 0

    async def run_all(self, jobs: int | None) -> None:
        waiting = pending(self.evaluation, evaluations.attempts(self.engine.store, self.evaluation.id))
        self.total = sum(1 for _ in slots(self.evaluation))
        self.done = self.total - len(waiting)
        queues: dict[str, deque[_Slot]] = defaultdict(deque)
        for slot in waiting:
            queues[_provider(slot[0])].append(slot)
        workers = [
            asyncio.create_task(self._work(queue))
            for provider, queue in queues.items()
            for _ in range(jobs or _JOBS[provider])
        ]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, queue: deque[_Slot]) -> None:
        while queue:
            configuration, case, repeat = queue.popleft()
            if configuration.model in self.capped:
                continue
            directory = under_way.folder(self.engine, self.evaluation) / digest(configuration.name, case.id, repeat)
            if attempt := await self._attempt(configuration, case, repeat, directory):
                evaluations.add_attempt(self.engine.store, self.evaluation.id, attempt)
                shutil.rmtree(directory, ignore_errors=True)
                self.done += 1
            else:
                self.capped.add(configuration.model)
            said = f"{case.id}, {configuration.name}: {attempt.outcome if attempt else 'stopped by the cap'}"
            self.on_progress(Progress(said, self.done, self.total, self.engine.budget.spent))

    async def _attempt(self, configuration: Configuration, case: Case, repeat: int, directory: Path) -> Attempt | None:
        """None where the cap stopped it."""
        stage, model = self.stages[case.id], configuration.model
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        guidelines = None
        if configuration.guidelines is not None:
            guidelines = directory / "guidelines.md"
            guidelines.write_text(configuration.guidelines, encoding="utf-8")
        # Consent was given for the user's own repository. The case's gets exactly that, and no more.
        choices = Choices(
            model=model if model in self.agreed else None,
            strategy=cast("Strategy | None", configuration.strategy),
            guidelines=guidelines,
        )
        there = self.engine.elsewhere(stage.repository, directory / "store", choices)
        seed = repeat if _provider(configuration) == "ollama" else None
        # Opened before the clock starts: making a store is no part of a review's latency.
        store = there.store
        store.sync_lazily()
        earlier_sittings = sum(run.usage.seconds for run in runs.load(store))
        started = time.monotonic()
        try:
            review = await reviewing.review(there, stage.checkpoint, seed=seed, model=model, static=not model)
        finally:
            store.close()
        seconds = earlier_sittings + time.monotonic() - started
        if review.capped:
            return None
        found = (*review.findings, *review.hidden)
        return Attempt(
            configuration.name,
            case.id,
            repeat,
            review.outcome,
            tuple(Claim(**{each.name: getattr(finding, each.name) for each in fields(Claim)}) for finding in found),
            made=sum(run.claims for run in review.runs),
            invalid_location=sum(run.invalid_location for run in review.runs),
            problems=tuple(problem.message for run in review.runs for problem in run.problems),
            usage=replace(sum((run.usage for run in review.runs), Usage()), seconds=seconds),
            settings={run.reviewer: run.settings for run in review.runs},
        )
