"""What a model has already said about the files that an edit has left alone."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Claim
from cervello_tui.engine.core import Engine
from cervello_tui.store import checkpoints, findings, runs, versions

_RUNS_TRIED = 8


class EarlierReview(NamedTuple):
    checkpoint: Checkpoint
    #: For each file that it finished, what it raised there.
    claims: dict[str, list[Claim]]


def nearest(engine: Engine, checkpoint: Checkpoint, reviewer: str) -> EarlierReview | None:
    """Of the reviewer's latest on the same base, the one that finished the most files as they now stand."""
    store, files = engine.store, set(checkpoint.included)
    best, finished = None, set[str]()
    for id in versions.reviewed_on(store, checkpoint.base, reviewer, _RUNS_TRIED):
        if id == checkpoint.id or not (other := checkpoints.load(store, id)):
            continue
        own = [run for run in runs.load(store, id) if run.reviewer == reviewer and run.settings.get("seed") is None]
        read = {path for run in own for path in run.reviewed}
        read -= {path for run in own for problem in run.problems for path in problem.paths}
        if len(same := {file.path for file in other.included if file in files} & read) > len(finished):
            best, finished = other, same
    if best is None:
        return None
    claims: dict[str, list[Claim]] = defaultdict(list)
    raised = {one.alarm: one for one in findings.of_checkpoint(store, best.id) if one.reviewer == reviewer}
    for finding in raised.values():
        # A reproduction ran on the whole of the earlier checkpoint, so it proves nothing about this one.
        claims[finding.location.path].append(replace(finding, evidence=()))
    return EarlierReview(best, {path: claims[path] for path in finished})
