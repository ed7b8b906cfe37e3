"""Looking findings up."""

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.reviewer import MISSED
from cervello_tui.engine.core import Engine
from cervello_tui.store import findings


def of_change(engine: Engine, checkpoint: Checkpoint) -> list[Finding]:
    """The findings that stand on this checkpoint, hidden ones included, in the diff's order."""
    standing = (
        finding
        for finding in findings.of_checkpoint(engine.store, checkpoint.id)
        # Undoing a missed defect takes its label back, and nothing is left to show.
        if finding.reviewer != MISSED or finding.label
    )
    return sorted(standing, key=lambda finding: finding.location)


def everything(engine: Engine, checkpoint: Checkpoint) -> list[Finding]:
    """Every stored finding, with its lifecycle as seen from this checkpoint."""
    return findings.select(engine.store)


def get(engine: Engine, prefix: str) -> Finding:
    """The finding with this id, or the only one whose id starts so."""
    prefix = prefix.strip()
    ids = prefix and (
        findings.ids_starting(engine.store, prefix, 6) or findings.ids_starting(engine.store, prefix.lower(), 6)
    )
    if not ids:
        raise CervelloError(f"No finding has the id `{prefix}`. `cervello findings --all` lists them.")
    if len(ids) > 1 and ids[0] != prefix:
        raise CervelloError(f"`{prefix}` starts several ids, such as {', '.join(ids[:5])}. Give more of it.")
    return findings.with_ids(engine.store, ids[:1])[0]
