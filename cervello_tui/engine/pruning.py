"""Keeping the store small."""

from cervello_tui.domain.clock import now
from cervello_tui.engine.core import Engine
from cervello_tui.store import pruning
from cervello_tui.store.checkpoints import Listed

_DAY = 86_400_000_000


def prune(engine: Engine, days: int, *, dry_run: bool = False) -> list[Listed]:
    """Drop the checkpoints older than this that hold none of the owner's work; return them."""
    before = now() - days * _DAY
    with engine.store.transaction():
        old = pruning.untouched(engine.store, before)
        if old and not dry_run:
            pruning.drop(engine.store, [listed.id for listed in old], before)
    if old and not dry_run:
        engine.store.shrink()
    return old
