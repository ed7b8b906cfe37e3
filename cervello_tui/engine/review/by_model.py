"""One model's run over a checkpoint, stored part by part."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Claim, Finding
from cervello_tui.domain.run import Outcome, Problem, Run
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import count
from cervello_tui.engine import context, models, recording
from cervello_tui.engine.core import Engine
from cervello_tui.engine.review.earlier import EarlierReview
from cervello_tui.providers.model import Model
from cervello_tui.providers.together import for_each
from cervello_tui.review import refuting
from cervello_tui.review.answers import claims_in
from cervello_tui.review.parts import Part
from cervello_tui.review.plan import ANSWER_TOKENS, Plan
from cervello_tui.review.report import Progress
from cervello_tui.review.reuse import Reuse
from cervello_tui.store import findings
from cervello_tui.store.database import StoreError

_INTERRUPTED = "The review was interrupted. Run it again; finished parts are not paid for twice."


class ModelReview:
    """`run` may be an unfinished one from the store. It is then taken up again, and keeps what it has paid."""

    def __init__(
        self, engine: Engine, checkpoint: Checkpoint, model: Model, run: Run, on_progress: Callable[[Progress], object]
    ) -> None:
        self.run = run
        self.raised: dict[str, Finding] = {}
        self._engine, self._checkpoint, self._model, self._on_progress = engine, checkpoint, model, on_progress
        self._guidelines = models.guidelines(engine, checkpoint)
        self._retriever = context.retriever(engine, checkpoint)
        self._before = run
        self._started = time.monotonic()
        #: How many parts of each file are still to be read.
        self._unread = Counter(file.path for file in checkpoint.included)
        self._problems: dict[str, dict[str, None]] = defaultdict(dict)
        self._claims = self._invalid = 0
        #: Counts of parts: all of them, those that have ended, well or not, and those whose end is stored.
        self._parts = self._tried = self._recorded = 0
        self._has_results = False
        self._unstored: list[Claim] = []
        self._next_write = 0.0
        self._earlier: EarlierReview | None = None
        self._reuse: Reuse | None = None

    @property
    def paid(self) -> Usage:
        return replace(self._model.spent, seconds=time.monotonic() - self._started)

    async def review(self, static: Sequence[Claim], earlier: EarlierReview | None = None) -> None:
        """Files that an edit since `earlier` has no bearing on keep their findings, and are not sent."""
        self._earlier = earlier
        self._record()
        finished = False
        try:
            await self._review(static)
            finished = True
        finally:
            self._record(finished=finished)

    async def _review(self, static: Sequence[Claim]) -> None:
        retriever = None if self._engine.strategy == "diff" else self._retriever
        try:
            room = await self._model.room(ANSWER_TOKENS)
            plan = await asyncio.to_thread(Plan, self._checkpoint, self._guidelines, room, retriever, static)
        except CervelloError as error:
            self._note(error, self._unread.keys() - self._before.reviewed)
            return
        backend = self._model.backend
        limits = {"window": backend.window, "output_tokens": backend.output_limit(ANSWER_TOKENS), **plan.budgets}
        self.run = replace(self.run, settings=self.run.settings | limits)
        if earlier := self._earlier:
            self._reuse = await asyncio.to_thread(Reuse, self._checkpoint, *earlier, plan.parts)
        self._parts = len(plan.parts)
        self._unread = Counter(excerpt.file.path for part in plan.parts for excerpt in part)
        for problem in plan.problems:
            self._note(CervelloError(problem.message), problem.paths)
            self._unread.update(problem.paths)
        self._tell()
        await for_each(plan.parts, lambda part: self._read(plan, part), self._model.backend.concurrency)
        if self._engine.strategy == "verified":
            await self._verify()

    async def _read(self, plan: Plan, part: Part) -> None:
        paths = [excerpt.file.path for excerpt in part]
        claims: list[Claim] = []
        try:
            part = await self._less_reused(plan, part)
            paths = [excerpt.file.path for excerpt in part]
            if part:
                await self._ask(plan, part, claims)
            self._unread.subtract(paths)
        except CervelloError as error:
            self._note(error, {*paths}.difference(self._before.reviewed))
        finally:
            self._tried += 1
            self._unstored += claims
        await self._record_soon()

    async def _less_reused(self, plan: Plan, part: Part) -> Part:
        """Take over the earlier findings that stand, and give what is left to read."""
        if not (self._reuse and self._earlier):
            return part
        left = await asyncio.to_thread(self._reuse.to_read, part)
        if 0 < len(left) < len(part) and self._model.has_answered(await asyncio.to_thread(plan.request, part)):
            return part
        for path in {excerpt.file.path for excerpt in part} - {excerpt.file.path for excerpt in left}:
            self._unstored += self._earlier.claims[path]
            self._unread[path] -= 1
            self._has_results = True
        return left

    async def _ask(self, plan: Plan, part: Part, claims: list[Claim]) -> None:
        """Fills `claims` at once, so that they are kept even if checking them is cut short."""
        if self._model.stopped:
            raise self._model.stopped
        answer = await self._model.ask(await asyncio.to_thread(plan.request, part))
        claims += claims_in(answer.value, self._checkpoint, answer.call_id)
        self._has_results = True
        self._claims += len(answer.value.findings)
        self._invalid += len(answer.value.findings) - len(claims)
        if self._engine.strategy == "checked":
            await for_each(range(len(claims)), lambda index: self._check(claims, index), len(claims))

    async def _check(self, claims: list[Claim], index: int) -> None:
        """A claim that could not be checked is shown as it is."""
        try:
            claims[index] = await refuting.checked(self._model, claims[index], self._retriever, self._guidelines)
        except CervelloError as error:
            self._note(error, [claims[index].location.path], "A finding could not be checked. ")

    async def _verify(self) -> None:
        from cervello_tui.engine.verifying import verify

        waiting = [each for each in self.raised.values() if each.status == "suspected_defect" and not each.hidden]
        for done, finding in enumerate(waiting):
            message = f"Verifying finding {done + 1} of {len(waiting)}"
            self._on_progress(Progress(self.run.reviewer, self._parts + done, self._parts + len(waiting), message))
            try:
                await verify(self._engine, finding, model=self._model)
            except CervelloError as error:
                self._note(error, [finding.location.path], "A finding could not be verified. ")

    def _note(self, error: CervelloError, paths: Iterable[str], prefix: str = "") -> None:
        if isinstance(error, StoreError):
            raise error
        self._problems[f"{prefix}{error}"].update(dict.fromkeys(paths))

    def _tell(self) -> None:
        message = f"{self._model.name}: {self._tried} of {count(self._parts, 'part')}"
        self._on_progress(Progress(self.run.reviewer, self._tried, self._parts, message))

    async def _record_soon(self) -> None:
        """Parts that end close together share one write, so that storing takes a small share of a big review."""
        await asyncio.sleep(self._next_write - time.monotonic())
        if self._recorded < self._tried:
            started = time.monotonic()
            self._record()
            self._next_write = time.monotonic() + min(1, 3 * (time.monotonic() - started))
            self._tell()

    def _record(self, *, finished: bool = False) -> None:
        claims, self._unstored, self._recorded = self._unstored, [], self._tried
        problems = [Problem(message, tuple(sorted(paths))) for message, paths in self._problems.items()]
        # What an earlier try read stays read, even if this one got no further.
        unread = {path for path, parts in self._unread.items() if parts > 0}.difference(self._before.reviewed)
        outcome: Outcome = "incomplete"
        if not finished:
            problems.append(Problem(_INTERRUPTED, tuple(sorted(unread))))
        elif not problems:
            outcome = "complete"
        elif not (self._has_results or self._before.reviewed):
            outcome = "failed"
        self.run = replace(
            self.run,
            outcome=outcome,
            reviewed=tuple(file.path for file in self._checkpoint.included if file.path not in unread),
            problems=tuple(problems),
            claims=max(self._claims, self._before.claims),
            invalid_location=max(self._invalid, self._before.invalid_location),
            usage=self._before.usage + self.paid,
        )
        stored = recording.record(self._engine, self._checkpoint, self.run, claims)
        self.raised |= {finding.id: finding for finding in stored}
        # An earlier try may have stored a claim that it could not check.
        refuted = {(claim.location, claim.call, claim.title): claim.refutation for claim in claims if claim.refutation}
        for finding in stored:
            if not finding.refutation and (reason := refuted.get((finding.location, finding.call, finding.title))):
                findings.refute(self._engine.store, finding.id, reason)
