"""Running a pre-labeler over findings, several at a time, in whatever order the caller feeds them."""

import asyncio
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.domain.spend import Usage
from cervello_tui.engine import changes, findings, labelling, models, turns
from cervello_tui.engine.core import Engine
from cervello_tui.providers.backend import ModelError
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.providers.together import cancel
from cervello_tui.store import checkpoints, labels, precedents
from cervello_tui.store import findings as stored_findings
from cervello_tui.store.database import StoreError

if TYPE_CHECKING:
    from cervello_tui.prelabel.judge import Judge

#: How many of the owner's latest labels the pre-labeler chooses its examples from.
_REMEMBERED = 2000
#: These serve only the estimate that is shown when consent is asked.
_USUAL_OUTPUT_TOKENS, _SAMPLE = 500, 5


@dataclass
class Tally:
    """How a batch went. It tells nothing of what the pre-labels are."""

    done: int = 0
    #: Finding ids by error.
    failed: dict[str, list[str]] = field(default_factory=dict)
    #: Why the batch ended early, if it did.
    stopped: str = ""
    usage: Usage = field(default_factory=Usage)


class Judges:
    """Builds what the pre-labeler knows of a change, once. Keep it between calls of `prelabel` that come often."""

    def __init__(self, engine: Engine) -> None:
        # Two, since the calls under way may straddle a move from one change to the next.
        self.of = lru_cache(maxsize=2)(partial(_judge, engine))


def judgeable(engine: Engine, checkpoint: Checkpoint | None) -> list[Finding]:
    """The change's findings or, given None, those of every change whose code is stored. Unlabelled ones come first."""
    if checkpoint:
        found = findings.of_change(engine, checkpoint)
    else:
        stored = {listed.id for listed in checkpoints.recent(engine.store)}
        found = [each for each in stored_findings.select(engine.store) if each.checkpoint in stored]
    # A hidden finding that the owner has labelled still counts toward agreement.
    alarms = {each.alarm: each for each in found if each.reviewer != MISSED and (each.label or not each.hidden)}
    return sorted(alarms.values(), key=lambda finding: finding.label is not None)


async def prelabel(
    engine: Engine,
    name: str,
    next_finding: Callable[[Set[str]], Finding | None],
    on_result: Callable[[Finding], object],
    on_error: Callable[[Finding, CervelloError], object],
    *,
    fresh: bool = False,
    judges: Judges | None = None,
    on_paid: Callable[[Usage], object] | None = None,
) -> None:
    """Ask for a finding whenever a call can start; return once there is none and no call is under way.

    `next_finding` gets the ids that it has already given. `on_result` gets the finding with its committed pre-label,
    which nobody has been shown. A failure that would last is raised; others go to `on_error`. Cancel it to pause.
    """
    judge_of = (judges or Judges(engine)).of
    taken: set[str] = set()
    working: set[asyncio.Task[None]] = set()
    async with models.open_model(engine, name, fresh=fresh) as model:
        # A few more than can be called, so that a prompt is ready when a call ends.
        at_once = model.backend.concurrency + 2

        async def work(finding: Finding) -> None:
            try:
                async with turns.alone(engine, "prelabel", finding.alarm, model.name):
                    record = _as_stored(engine, finding)
                    if fresh or record.wants_prelabel(model.name):
                        label = await judge_of(record.checkpoint).label(model, record)
                        labels.add_label(engine.store, finding.alarm, label)
            except StoreError:
                raise
            except CervelloError as error:
                if not (isinstance(error, ModelError) and error.lasting):
                    on_error(finding, error)
                elif not model.stopped:
                    model.stopped = error
            else:
                on_result(labelling.refreshed(engine, finding))

        try:
            while True:
                while len(working) < at_once and not model.stopped and (each := next_finding(taken)):
                    taken.add(each.id)
                    working.add(asyncio.create_task(work(each)))
                if not working:
                    break
                ended, _ = await asyncio.wait(working, return_when=asyncio.FIRST_COMPLETED)
                for task in ended:
                    task.result()
                working -= ended
        finally:
            await cancel(working)
            if on_paid:
                on_paid(model.spent)
        if model.stopped:
            raise model.stopped


async def prelabel_all(
    engine: Engine,
    name: str,
    waiting: Iterable[Finding],
    *,
    fresh: bool = False,
    on_progress: Callable[[Tally], object] = lambda _: None,
) -> Tally:
    tally = Tally()
    queue = iter(waiting)

    def succeeded(_: Finding) -> None:
        tally.done += 1
        on_progress(tally)

    def failed(finding: Finding, error: CervelloError) -> None:
        tally.failed.setdefault(str(error), []).append(finding.id)

    def paid(usage: Usage) -> None:
        tally.usage = usage

    try:
        await prelabel(engine, name, lambda _: next(queue, None), succeeded, failed, fresh=fresh, on_paid=paid)
    except ModelError as error:
        tally.stopped = str(error)
    return tally


def estimate(engine: Engine, name: str, waiting: Sequence[Finding]) -> float | None:
    """Dollars for these findings, from the prompts of a few. None where the price is unknown. Sends nothing."""
    from cervello_tui.prelabel.judge import ANSWER_TOKENS

    backend = models.backend_of(engine, name)
    sample = [_as_stored(engine, finding) for finding in waiting[:_SAMPLE]]
    judge_of = Judges(engine).of
    requests = [judge_of(each.checkpoint).request(each, backend.room(ANSWER_TOKENS))[0] for each in sample]
    tokens = sum(estimate_tokens(request.system + request.prompt) for request in requests) // max(1, len(sample))
    price = backend.price(tokens, _USUAL_OUTPUT_TOKENS)
    return None if price is None else price * len(waiting)


def _as_stored(engine: Engine, finding: Finding) -> Finding:
    """At its place in its own checkpoint, which a view may have moved, and with any pre-label that is there by now."""
    return next(iter(stored_findings.with_ids(engine.store, [finding.id])), finding)


def _judge(engine: Engine, checkpoint_id: str) -> "Judge":
    from cervello_tui.engine import context
    from cervello_tui.prelabel.judge import Judge
    from cervello_tui.prelabel.precedents import Precedents

    checkpoint = changes.stored(engine, checkpoint_id)
    earlier = precedents.labelled_elsewhere(engine.store, checkpoint_id, _REMEMBERED)
    retriever = context.retriever(engine, checkpoint, context.FOR_A_FINDING)
    return Judge(retriever, models.guidelines(engine, checkpoint), Precedents(earlier))
