"""A report as JSON. Times and money appear under `cost` only, so equal answers give an equal `quality`."""

from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import Claim
from cervello_tui.evaluation import sentences
from cervello_tui.evaluation.report import Effect, Report, Row
from cervello_tui.evaluation.scores import GradedRun
from cervello_tui.stats.intervals import rate_json

Json = dict[str, object]


def report_json(report: Report) -> Json:
    evaluation = report.evaluation
    alone = {row.configuration: row for row in report.rows if row.verified_only}
    whole = [row for row in report.rows if not row.verified_only]
    return {
        "schema": "eval.v1",
        "id": evaluation.id,
        "corpus_hash": evaluation.corpus_hash,
        "cases": len(evaluation.cases),
        "compared": [case.id for case in report.compared],
        "not_run": [{"case": case, "reason": reason} for case, reason in report.not_run.items()],
        "pending_runs": report.pending,
        "repeat": evaluation.repeat,
        "heldout_runs": evaluation.heldout_runs,
        "settings": evaluation.settings,
        "configurations": [_row(row, alone.get(row.configuration)) for row in whole if not row.exploratory],
        "exploratory": [_row(row, alone.get(row.configuration)) for row in whole if row.exploratory],
        "guidelines": list(map(_effect, report.effects)),
        "verdicts": sentences.verdicts(report),
    }


def _row(row: Row, verified: Row | None) -> Json:
    return {
        "name": row.name,
        "model": row.configuration.model,
        "strategy": row.configuration.strategy,
        "guidelines": row.configuration.variant or None,
        "reviewers": row.settings,
        "quality": _quality(row) | {"verified_only": verified and _quality(verified)},
        "cost": _cost(row) | {"verified_only": verified and _cost(verified)},
        "runs": list(map(_run, row.runs)),
    }


def _quality(row: Row) -> Json:
    scored = row.quality
    hits = int(scored.recall.k)
    return {
        "precision": rate_json(scored.precision.rate),
        "recall": rate_json(scored.recall.rate),
        "true_positives": hits,
        "false_positives": scored.precision.n - hits,
        "missed": scored.recall.n - hits,
        "false_positives_per_case": rate_json(scored.false_positives_per_case.rate),
        "control_false_positive_rate": rate_json(scored.control_alarms.rate),
        "controls": scored.control_alarms.n,
        "controls_with_alarms": int(scored.control_alarms.k),
        "invalid_location_rate": rate_json(scored.invalid_locations.rate),
        "invalid_locations": int(scored.invalid_locations.k),
        "claims": scored.invalid_locations.n,
        "chance": {
            "true_positives": round(scored.chance_recall.k, 3),
            "precision": rate_json(scored.chance_precision.rate),
            "recall": rate_json(scored.chance_recall.rate),
        },
        "runs": row.outcomes,
    }


def _cost(row: Row) -> Json:
    return vars(row.cost.total) | {
        "p50_seconds": row.cost.p50,
        "p95_seconds": row.cost.p95,
        "dollars_per_true_positive": rate_json(row.cost.dollars_per_true_positive),
        "seconds_per_true_positive": rate_json(row.cost.seconds_per_true_positive),
    }


def _run(run: GradedRun) -> Json:
    return {
        "case": run.case.id,
        "repeat": run.attempt.repeat,
        "outcome": run.attempt.outcome,
        "problems": run.attempt.problems,
        "hits": [{"defect": _defect(defect), "finding": _claim(claim)} for defect, claim in run.grade.hits],
        "missed": list(map(_defect, run.grade.missed)),
        "noise": list(map(_claim, run.grade.noise)),
    }


def _defect(defect: Defect) -> Json:
    return {"location": defect.location._asdict(), "category": defect.category, "description": defect.description}


def _claim(claim: Claim) -> Json:
    said = {name: getattr(claim, name) for name in ("category", "severity", "status", "title", "explanation")}
    return {"location": claim.location._asdict(), **said}


def _effect(effect: Effect) -> Json:
    return {
        "before": effect.before.name,
        "after": effect.after.name,
        "runs": effect.runs,
        "false_alarms_fewer": effect.false_alarms[0] - effect.false_alarms[1] if effect.runs else None,
        "real_defects_lost": effect.hits[0] - effect.hits[1] if effect.runs else None,
        "found_less_often": [{"case": case, **_defect(defect)} for case, defect in effect.lost],
    }
