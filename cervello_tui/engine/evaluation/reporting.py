"""Stored evaluations, graded afresh each time that they are read."""

from dataclasses import replace
from functools import lru_cache

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.evaluation import Case, Evaluation
from cervello_tui.engine.core import Engine
from cervello_tui.evaluation.chance import Lines, changed_lines
from cervello_tui.evaluation.report import Report, build
from cervello_tui.store import evaluations
from cervello_tui.store.database import Store


def recent(engine: Engine, limit: int | None = None) -> list[Evaluation]:
    """Newest first."""
    return evaluations.recent(engine.store, limit=limit)


def version(engine: Engine) -> object:
    return evaluations.version(engine.store)


def picked_or_latest(engine: Engine, id: str | None) -> Evaluation | None:
    """The one that was picked may have been pruned since."""
    found = evaluations.recent(engine.store, id or "", 1) or recent(engine, 1)
    return found[0] if found else None


def get(engine: Engine, prefix: str | None = None) -> Evaluation:
    """The evaluation whose id starts so, or the latest."""
    found = evaluations.recent(engine.store, (prefix or "").strip().lower(), 2)
    if not found and prefix:
        raise CervelloError(f"No evaluation has the id `{prefix}`. `cervello eval list` lists them.")
    if not found:
        raise CervelloError("No evaluation has been run here. Start one with `cervello eval run`.")
    if prefix and len(found) > 1:
        raise CervelloError(f"`{prefix}` starts several ids. Give more of it.")
    return found[0]


def report_of(engine: Engine, evaluation: Evaluation) -> Report:
    attempts = evaluations.attempts(engine.store, evaluation.id)
    attempted = {attempt.case for attempt in attempts}
    lines = {case.id: _lines(engine.store, case) for case in evaluation.cases if case.id in attempted}
    return build(evaluation, attempts, lines)


@lru_cache(maxsize=1024)
def _lines(store: Store, case: Case) -> Lines:
    return changed_lines(evaluations.load_change(store, case))


def change_of(engine: Engine, case: Case) -> Checkpoint:
    return evaluations.load_change(engine.store, case)


def with_truth_of(engine: Engine, evaluation: Evaluation, corpus_name: str | None) -> Evaluation:
    """The evaluation, with its cases' answers as a corpus has them now."""
    from cervello_tui.engine.evaluation.planning import corpus_path
    from cervello_tui.evaluation import corpus

    path = corpus_path(engine, corpus_name)
    now = {source.case.id: source.case for source in corpus.load(path)}
    for case in evaluation.cases:
        if case.id not in now or now[case.id].fingerprint != case.fingerprint:
            raise CervelloError(
                f"{path} does not have case {case.id} with the code that was reviewed, so its answers cannot be "
                "graded against it. Name the right --corpus, or run the evaluation again."
            )
    return replace(evaluation, cases=tuple(now[case.id] for case in evaluation.cases))
