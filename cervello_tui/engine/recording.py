"""The one way in for new findings, whoever raised them."""

from collections.abc import Sequence
from dataclasses import fields, replace

from cervello_tui.checkpoint.secrets import mask_text
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Claim, Finding
from cervello_tui.domain.run import Run
from cervello_tui.domain.text import digest
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints, findings, runs


def record(engine: Engine, checkpoint: Checkpoint, run: Run, claims: Sequence[Claim]) -> list[Finding]:
    """Store the run as it now stands, with claims whose places have been checked; return them as findings.

    Recording a claim again adds nothing, so a run can be recorded after each part.
    """
    checkpoints.save(engine.store, checkpoint)
    new = {finding.id: finding for finding in (_finding(run, claim) for claim in claims)}
    with engine.store.transaction():
        runs.save(engine.store, run)
        findings.add(engine.store, new.values())
    return findings.with_ids(engine.store, new)


def _finding(run: Run, claim: Claim) -> Finding:
    # A tool that read the working tree may quote a key in its message.
    title, explanation, suggestion = map(mask_text, (claim.title, claim.explanation, claim.suggestion))
    claim = replace(claim, title=title, explanation=explanation, suggestion=suggestion)
    id = digest(
        run.checkpoint, run.reviewer, *claim.location, claim.category, claim.rule, claim.title, claim.explanation
    )
    said = {field.name: getattr(claim, field.name) for field in fields(Claim)}
    return Finding(id=id, alarm=id, checkpoint=run.checkpoint, reviewer=run.reviewer, run=run.id, **said)
