"""What the workbench has its worker do. Arguments, news and results cross a process boundary, so they are plain."""

import asyncio
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.finding import Finding
from cervello_tui.engine import changes, models
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints

if TYPE_CHECKING:
    from cervello_tui.engine.prelabelling import Judges
    from cervello_tui.review.report import Report

#: Sends news of a job's progress, from any thread.
Tell = Callable[..., object]


@dataclass
class Desk:
    """What the worker keeps from job to job."""

    engine: Engine
    #: The findings to pre-label, the most urgent first.
    wanted: list[Finding] = field(default_factory=list)

    @cached_property
    def judges(self) -> "Judges":
        from cervello_tui.engine.prelabelling import Judges

        return Judges(self.engine)


@dataclass(frozen=True)
class Packed:
    """A checkpoint on its way to the worker. One that is stored travels without its files."""

    checkpoint: Checkpoint
    stored_as: str | None

    @classmethod
    def of(cls, engine: Engine, checkpoint: Checkpoint) -> "Packed":
        if checkpoints.exists(engine.store, checkpoint.id):
            return cls(replace(checkpoint, files=()), checkpoint.id)
        return cls(checkpoint, None)

    def open(self, engine: Engine) -> Checkpoint:
        if self.stored_as:
            return replace(self.checkpoint, files=changes.stored(engine, self.stored_as).files)
        return self.checkpoint


async def review(desk: Desk, tell: Tell, packed: Packed, model: str | None, fresh: bool) -> "Report":
    """Tells each `Progress`. The report leaves out the files and the findings, which the workbench has."""
    from cervello_tui.engine.review import reviewing

    report = await reviewing.review(desk.engine, packed.open(desk.engine), fresh=fresh, model=model, on_progress=tell)
    return replace(report, checkpoint=replace(report.checkpoint, files=()), findings=(), hidden=())


async def preview(desk: Desk, tell: Tell, packed: Packed, model: str) -> tuple[str, list[str]]:
    """What a review would cost, and the files that it would send."""
    from cervello_tui.engine.review import reviewing

    seen = await reviewing.preview(desk.engine, packed.open(desk.engine), model, quick=True)
    more = ["and parts of others, as context"] if len(seen.prompts) < seen.requests else []
    return seen.summary, [*seen.files, *(f"{path} (in part, as context)" for path in seen.context_files), *more]


async def current_id(desk: Desk, tell: Tell, spec: ChangeSpec) -> str:
    """The id of the change as it is now."""
    return (await asyncio.to_thread(changes.capture, desk.engine, spec)).id


async def offers(desk: Desk, tell: Tell) -> list[models.Offer]:
    return await models.available(desk.engine)


async def want(desk: Desk, tell: Tell, findings: list[Finding]) -> None:
    """Change what the pre-labeler takes next. An empty list pauses it."""
    desk.wanted = findings


async def prelabel(desk: Desk, tell: Tell, name: str) -> None:
    """Work until nothing is wanted. Tells each finding's alarm, with the error or an empty text."""
    from cervello_tui.engine import prelabelling

    def next_finding(taken: Set[str]) -> Finding | None:
        return next((finding for finding in desk.wanted if finding.id not in taken), None)

    await prelabelling.prelabel(
        desk.engine,
        name,
        next_finding,
        lambda finding: tell(finding.alarm, ""),
        lambda finding, error: tell(finding.alarm, str(error)),
        judges=desk.judges,
    )


async def verify(desk: Desk, tell: Tell, finding: Finding, writer: str | Path) -> str:
    """With the model of that name, or the test at that path. Tells each step, and returns what was shown."""
    from cervello_tui.engine import verifying

    if isinstance(writer, Path):
        finding = await verifying.verify(desk.engine, finding, test=writer, on_progress=tell)
    else:
        async with models.open_model(desk.engine, writer) as model:
            finding = await verifying.verify(desk.engine, finding, model=model, on_progress=tell)
    return finding.evidence[-1].summary


async def fix(desk: Desk, tell: Tell, finding: Finding, name: str) -> str:
    from cervello_tui.engine import fixing

    async with models.open_model(desk.engine, name) as model:
        made = await fixing.fix(desk.engine, finding, model=model, on_progress=tell)
    return " ".join([made.finding.evidence[-1].summary, *made.notices])
