"""Keeping the store small."""

from contextlib import suppress
from typing import NamedTuple

from cervello_tui.bisect.live import Channel
from cervello_tui.domain.bisection import Bisection
from cervello_tui.domain.clock import now
from cervello_tui.domain.evaluation import Evaluation
from cervello_tui.engine.core import Engine
from cervello_tui.engine.evaluation import under_way
from cervello_tui.store import bisections, evaluations, pruning
from cervello_tui.store.checkpoints import Listed

_DAY = 86_400_000_000


class Dropped(NamedTuple):
    """Each oldest first."""

    checkpoints: list[Listed]
    bisects: list[Bisection]
    evaluations: list[Evaluation]


def prune(engine: Engine, days: int, *, bisects: bool = False, evals: bool = False, dry_run: bool = False) -> Dropped:
    """Drop the checkpoints older than this that hold none of the owner's work, and the other records if asked."""
    before = now() - days * _DAY
    dropped = Dropped(
        _checkpoints(engine, before, dry_run),
        _bisects(engine, before, dry_run) if bisects else [],
        _evaluations(engine, before, dry_run) if evals else [],
    )
    if any(dropped) and not dry_run:
        engine.store.shrink()
    return dropped


def _checkpoints(engine: Engine, before: int, dry_run: bool) -> list[Listed]:
    with engine.store.transaction():
        old = pruning.untouched(engine.store, before)
        if old and not dry_run:
            pruning.drop(engine.store, [listed.id for listed in old], before)
    return old


def _bisects(engine: Engine, before: int, dry_run: bool) -> list[Bisection]:
    dropped = []
    # A bisect that resumes meanwhile waits for this transaction, and then stores itself anew.
    with engine.store.transaction():
        for bisection in reversed(bisections.recent(engine.store)):
            channel = Channel(engine.store_directory, bisection.id)
            if bisection.at < before and not channel.running:
                dropped.append(bisection)
                if not dry_run:
                    bisections.drop(engine.store, bisection.id)
                    channel.remove()
    return dropped


def _evaluations(engine: Engine, before: int, dry_run: bool) -> list[Evaluation]:
    """One with held-out cases stays: the log names it, and making it again would be another look at them."""
    dropped = []
    for evaluation in reversed(evaluations.recent(engine.store)):
        if evaluation.at >= before or evaluation.heldout_runs:
            continue
        with suppress(under_way.RunningError), under_way.locked(engine, evaluation):
            dropped.append(evaluation)
            if not dry_run:
                evaluations.drop(engine.store, evaluation.id)
                if not evaluations.latest_like(engine.store, evaluation):
                    under_way.discard(engine, evaluation)
    if dropped and not dry_run:
        evaluations.drop_unused_changes(engine.store)
    return dropped
