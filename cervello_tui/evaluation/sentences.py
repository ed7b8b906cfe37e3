"""A report in words, for every surface."""

from collections import defaultdict

from cervello_tui.domain.evaluation import SPLITS
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count
from cervello_tui.evaluation.report import Effect, Report, Row
from cervello_tui.evaluation.scores import GradedRun, Measure
from cervello_tui.stats.intervals import ENOUGH_CLUSTERS
from cervello_tui.stats.wording import DASH, INSUFFICIENT, amount_text, comparison, duration, listed, rate_text

EXPLORATORY = "Exploratory: a coding CLI's settings and tools are neither matched nor recorded"


def share(measure: Measure) -> str:
    return f"{rate_text(measure.rate)} {counts(measure)}" if measure.rate else DASH


def counts(measure: Measure) -> str:
    """Chance scores fractions of a hit."""
    return f"{measure.k:,.1f}".removesuffix(".0") + f"/{measure.n:,}"


def mean(measure: Measure) -> str:
    return f"{amount_text(measure.rate)} {counts(measure)}" if measure.rate else DASH


def seconds(value: float | None) -> str:
    return DASH if value is None else duration(value)


def per_true_positive(row: Row) -> str:
    """In time, for a reviewer that costs no money."""
    if row.cost.total.dollars == 0:
        return amount_text(row.cost.seconds_per_true_positive, duration)
    return amount_text(row.cost.dollars_per_true_positive, money)


def outcomes(row: Row) -> str:
    return ", ".join(f"{number:,} {name.replace('_', ' ')}" for name, number in row.outcomes.items() if number)


def scope(report: Report) -> str:
    cases = report.compared
    splits = listed([split for split in SPLITS if any(case.split == split for case in report.evaluation.cases)])
    defects, controls = sum(len(case.defects) for case in cases), sum(not case.defects for case in cases)
    facts = [count(defects, "defect"), count(controls, "clean control"), count(report.evaluation.repeat, "repeat")]
    return f"{count(len(cases), 'case')} of {splits}: {', '.join(facts)}"


def run_name(run: GradedRun, repeats: int) -> str:
    return run.case.id + (f" #{run.attempt.repeat}" if repeats > 1 else "")


def verdicts(report: Report) -> list[str]:
    """What the numbers allow one to say. Exploratory rows are compared with none."""
    rows = [row for row in report.rows if not row.exploratory]
    said = [
        *_against_diff(rows),
        *(effect_text(effect) for effect in report.effects),
        comparison("Precision", {row.brief: row.quality.precision.rate for row in rows}),
        comparison("Recall", {row.brief: row.quality.recall.rate for row in rows}),
        _against_chance(rows),
    ]
    return [sentence for sentence in said if sentence]


def _against_chance(rows: list[Row]) -> str:
    measured = [(row.brief, row.quality.recall.rate, row.quality.chance_recall.rate) for row in rows]
    better = [name for name, recall, chance in measured if recall and chance and recall.above(chance)]
    if not better:
        return f"Against chance: {INSUFFICIENT}." if any(recall for _, recall, _ in measured) else ""
    rest = f" The others: {INSUFFICIENT}." if len(better) < len(rows) else ""
    return f"Recall above chance: {listed(better)}.{rest}"


def _against_diff(rows: list[Row]) -> list[str]:
    """Whether context and evidence beat the bare diff, for one model and one variant at a time."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.configuration.model, row.configuration.variant].append(row)
    return [
        f"{row.brief} against diff: {_difference(row, plain)}."
        for group in groups.values()
        for plain in group
        if plain.configuration.strategy == "diff" and plain.runs
        for row in group
        if row is not plain
    ]


def _difference(row: Row, other: Row) -> str:
    said = []
    for name in ("precision", "recall"):
        ours, theirs = getattr(row.quality, name).rate, getattr(other.quality, name).rate
        if ours and theirs and (ours.above(theirs) or theirs.above(ours)):
            said.append(f"{'higher' if ours.above(theirs) else 'lower'} {name}")
        else:
            said.append(f"{INSUFFICIENT} on {name}")
    return INSUFFICIENT if all(INSUFFICIENT in part for part in said) else ", ".join(said)


def effect_text(effect: Effect) -> str:
    pair = f"{effect.after.brief} against +{effect.before.configuration.variant}"
    if not effect.runs:
        return f"{pair}: no run completed under both, so the effect is unknown."
    (noise, noise_after), (hits, hits_after) = effect.false_alarms, effect.hits
    alarms = f"{count(abs(noise - noise_after), 'false alarm')} {'more' if noise_after > noise else 'fewer'}"
    found = f"{count(abs(hits - hits_after), 'real defect')} {'gained' if hits_after > hits else 'lost'}"
    places = [f"{case} {defect.location}" for case, defect in effect.lost]
    lost = f" Found less often: {listed(places)}." if places else ""
    return (
        f"{pair}, over {count(effect.runs, 'run')}: "
        f"{alarms} ({noise:,} → {noise_after:,}), {found} ({hits:,} → {hits_after:,}).{lost} "
        f"Beyond these runs: {_difference(effect.after, effect.before)}."
    )


def cautions(report: Report) -> list[str]:
    evaluation = report.evaluation
    said = []
    if report.pending:
        waiting = f"{count(report.pending, 'run')} still to make: the same `cervello eval run` resumes."
        said.append(f"{evaluation.stopped} {waiting}".strip())
    reasons = defaultdict(list)
    for case, reason in report.not_run.items():
        reasons[reason].append(case)
    said += [f"Not run: {listed(cases)}. {reason}" for reason, cases in reasons.items()]
    causes = defaultdict(list)
    for row in (row for row in report.rows if not row.verified_only):
        if broken := [run for run in row.runs if run.attempt.outcome != "complete"]:
            causes[" ".join(broken[0].attempt.problems[:1])].append(f"{count(len(broken), 'run')} of {row.brief}")
        if gaps := _gaps(row):
            said.append(f"{row.brief}: {count(gaps, 'finding')} ended as a verification gap.")
    said += [f"{listed(runs)} did not complete. {cause}".strip() for cause, runs in causes.items()]
    if 0 < len(report.compared) < ENOUGH_CLUSTERS:
        said.append(f"With fewer than {ENOUGH_CLUSTERS} cases, the intervals are rough.")
    if evaluation.heldout_runs:
        said.append(f"Held-out cases have been run {count(evaluation.heldout_runs, 'time')} here, counting this one.")
    return said


def _gaps(row: Row) -> int:
    return sum(claim.status == "verification_gap" for run in row.runs for claim in run.attempt.claims)
