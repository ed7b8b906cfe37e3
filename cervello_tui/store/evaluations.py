"""Evaluations, their answers, and each case's changed files. Grades are never stored."""

import json
import zlib
from dataclasses import asdict
from functools import partial
from typing import Any

from peewee import ColumnBase, Table, fn

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.evaluation import Attempt, Case, Configuration, Defect, Evaluation
from cervello_tui.domain.finding import Claim, Evidence, Location
from cervello_tui.domain.spend import Usage
from cervello_tui.store.database import Store, among

EVALUATION = Table("evaluation")
ATTEMPT = Table("eval_attempt")
FILE = Table("eval_file")


def save(store: Store, evaluation: Evaluation) -> None:
    row = {"id": evaluation.id, "key": evaluation.key, "at": evaluation.at, "plan": json.dumps(asdict(evaluation))}
    store.insert(EVALUATION, [row], replace=True)


def recent(store: Store, prefix: str = "", limit: int | None = None) -> list[Evaluation]:
    """Those whose ids start so, newest first."""
    return _select(store, EVALUATION.c.id.between(prefix, prefix + "\U0010ffff"), limit)


def latest_like(store: Store, evaluation: Evaluation) -> Evaluation | None:
    return next(iter(_select(store, EVALUATION.c.key == evaluation.key, 1)), None)


def add_attempt(store: Store, evaluation: str, attempt: Attempt) -> None:
    slot = {name: getattr(attempt, name) for name in ("configuration", "case", "repeat")}
    store.insert(ATTEMPT, [{"evaluation": evaluation, **slot, "answer": json.dumps(asdict(attempt))}])


def attempts(store: Store, evaluation: str) -> list[Attempt]:
    query = ATTEMPT.select(ATTEMPT.c.answer).where(ATTEMPT.c.evaluation == evaluation)
    return [_attempt(json.loads(answer)) for (answer,) in store.rows(query)]


def drop(store: Store, evaluation: str) -> None:
    with store.transaction():
        store.run(ATTEMPT.delete().where(ATTEMPT.c.evaluation == evaluation))
        store.run(EVALUATION.delete().where(EVALUATION.c.id == evaluation))


def version(store: Store) -> object:
    """Changes whenever an evaluation or an answer is stored or dropped."""
    plans = EVALUATION.select(fn.MAX(EVALUATION.c.rowid), fn.COUNT(EVALUATION.c.id))
    return store.rows(plans), store.value(ATTEMPT.select(fn.MAX(ATTEMPT.c.rowid)))


def save_change(store: Store, case: Case, checkpoint: Checkpoint) -> None:
    rows = [
        {
            "fingerprint": case.fingerprint,
            "path": file.path,
            "facts": json.dumps(file.to_json() | {"executable": file.executable, "digest": file.digest}),
            "body": zlib.compress(file.body()),
        }
        for file in checkpoint.files
    ]
    store.insert(FILE, rows)


def load_change(store: Store, case: Case) -> Checkpoint:
    query = FILE.select(FILE.c.facts, FILE.c.body).where(FILE.c.fingerprint == case.fingerprint).order_by(FILE.c.path)
    files = (FileChange(**json.loads(facts), body=partial(zlib.decompress, body)) for facts, body in store.rows(query))
    return Checkpoint(None, None, case.id, tuple(files))


def drop_unused_changes(store: Store) -> None:
    with store.transaction():
        used = {case.fingerprint for evaluation in recent(store) for case in evaluation.cases}
        store.run(FILE.delete().where(~among(FILE.c.fingerprint, used)))


def _select(store: Store, where: ColumnBase, limit: int | None) -> list[Evaluation]:
    query = EVALUATION.select(EVALUATION.c.plan).where(where).order_by(EVALUATION.c.at.desc()).limit(limit)
    return [_evaluation(json.loads(plan)) for (plan,) in store.rows(query)]


def _evaluation(plan: dict[str, Any]) -> Evaluation:
    for case in plan["cases"]:
        case["defects"] = tuple(map(_defect, case["defects"]))
    plan["cases"] = tuple(Case(**case) for case in plan["cases"])
    plan["configurations"] = tuple(Configuration(**configuration) for configuration in plan["configurations"])
    return Evaluation(**plan)


def _defect(defect: dict[str, Any]) -> Defect:
    defect.update(location=Location(*defect["location"]), needs=tuple(Location(*need) for need in defect["needs"]))
    return Defect(**defect)


def _attempt(answer: dict[str, Any]) -> Attempt:
    claims = tuple(map(_claim, answer["claims"]))
    answer.update(claims=claims, problems=tuple(answer["problems"]), usage=Usage(**answer["usage"]))
    return Attempt(**answer)


def _claim(claim: dict[str, Any]) -> Claim:
    claim.update(location=Location(*claim["location"]), evidence=tuple(Evidence(**item) for item in claim["evidence"]))
    return Claim(**claim)
