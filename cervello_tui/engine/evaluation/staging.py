"""A case made ready for review: its throwaway repository, and engines that see only that."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.engine import changes
from cervello_tui.engine.core import Choices, Engine
from cervello_tui.evaluation.corpus import Source
from cervello_tui.evaluation.layout import lay_out, to_the_end
from cervello_tui.evaluation.releases import UnavailableError
from cervello_tui.git.repository import Repository

_AT_ONCE = 4


@dataclass(frozen=True)
class Stage:
    repository: Repository
    checkpoint: Checkpoint


async def stage_all(
    engine: Engine, sources: Sequence[Source], scratch: Path
) -> tuple[dict[str, Stage], dict[str, str]]:
    """By case: the stages, and why the others have none. A broken case is an error, before anything is paid for."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def stage(number: int, source: Source) -> Stage:
        # A number, so that no tool's output can quote the case's name.
        directory = scratch / str(number)
        async with slots:
            await lay_out(source, directory / "project")
            return await to_the_end(_captured, engine, source, directory)

    results = await asyncio.gather(*(stage(*each) for each in enumerate(sources)), return_exceptions=True)
    stages, unavailable = {}, {}
    for source, result in zip(sources, results, strict=True):
        if isinstance(result, UnavailableError):
            unavailable[source.case.id] = str(result)
        elif isinstance(result, BaseException):
            raise result
        else:
            stages[source.case.id] = result
    return stages, unavailable


def _captured(engine: Engine, source: Source, directory: Path) -> Stage:
    repository = Repository.discover(directory / "project")
    there = engine.elsewhere(repository, directory / "store", Choices())
    checkpoint = changes.capture(there, ChangeSpec(uncommitted=True))
    if not checkpoint.included:
        raise CervelloError(
            f"Case {source.case.id} changes no file that can be reviewed. Check `exclude` in your config."
        )
    for defect in source.case.defects:
        # A defect that no finding can cite would lower every recall, and nobody would know why.
        if not checkpoint.has_lines(*defect.location):
            raise CervelloError(
                f"Case {source.case.id} has a defect at {defect.location}, but no reviewed file of its change has "
                f"those lines. Check {source.folder}, and `exclude` in your config."
            )
    return Stage(repository, checkpoint)
