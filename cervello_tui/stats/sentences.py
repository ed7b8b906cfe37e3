"""What a report's numbers mean, in the words that the tab and `cervello stats` share."""

import math
from collections.abc import Callable

from cervello_tui.domain.label import spoken
from cervello_tui.domain.reviewer import is_exploratory
from cervello_tui.domain.text import count
from cervello_tui.stats.agreement import Agreement, Table
from cervello_tui.stats.cost import Cost, InvalidLocations
from cervello_tui.stats.intervals import ENOUGH_CLUSTERS
from cervello_tui.stats.precision import NOISE_LIMIT
from cervello_tui.stats.recall import Recall
from cervello_tui.stats.report import Disagreement, Report, Reviewer
from cervello_tui.stats.wording import (
    DASH,
    INSUFFICIENT,
    comparison,
    dollars,
    duration,
    percent,
    rate_text,
    standing,
)

UNKNOWN_DEFECTS = "Recall is of known defects: those that nobody has found are not counted."
NO_YARDSTICK = (
    "A reviewer cannot be its own yardstick. A change counts toward recall once you mark a miss in it, "
    "mark it fully read, or label all that a second reviewer raised on it."
)
NOISY = f"credibly over {NOISE_LIMIT:.0%} false positives, where developers stop reading"
FEW_CHANGES = f"With fewer than {ENOUGH_CLUSTERS} changes, an interval may not hold for your other code."
NOTHING_YET = "No findings yet. Run `cervello review` or `cervello import`, then label what they raise."
NO_PAIRS = "No finding has both your label and a pre-label yet. Choose a pre-labeler with --labeler."
ASSISTED = "You made these labels after seeing the pre-label, so they show its pull as much as its skill."
_WRITTEN: dict[str, Callable[[float], str]] = {"dollars": dollars, "seconds": duration}
_KAPPA_WORDS = ((0.8, "almost perfect"), (0.6, "substantial"), (0.4, "moderate"), (0.2, "fair"), (0.0, "slight"))


def summary(report: Report) -> str:
    findings = sum(len(reviewer.tally.records) for reviewer in report.reviewers)
    labelled = findings - sum(reviewer.tally.unlabelled for reviewer in report.reviewers)
    parts = [count(report.changes, "change"), f"{labelled:,} of {count(findings, 'finding')} labelled"]
    if report.missed:
        parts.append(f"{count(report.missed, 'defect')} marked missed")
    return " · ".join(parts)


def precision_comparison(report: Report, about: Reviewer | None = None) -> str:
    rates = {reviewer.name: reviewer.tally.precision for reviewer in report.reviewers}
    return standing("Precision", about.name, rates) if about else comparison("Precision", rates)


def recall_comparison(report: Report) -> str:
    return comparison("Recall", {reviewer.name: reviewer.recall.rate for reviewer in report.reviewers})


def labeler_comparison(report: Report) -> str:
    return comparison("Kappa", {row.labeler: row.blind.kappa for row in report.agreement if not row.own})


def few_changes(report: Report) -> bool:
    return any(0 < reviewer.tally.changes < ENOUGH_CLUSTERS for reviewer in report.reviewers)


def reviewer_name(name: str) -> str:
    return f"{name} (exploratory)" if is_exploratory(name) else name


def labeler_name(row: Agreement) -> str:
    return reviewer_name(row.labeler) + (" (self)" if row.own else "")


def recall_text(recall: Recall) -> str:
    return rate_text(recall.rate, recall.found, recall.known)


def cost_text(cost: Cost | None) -> str:
    """`$0.150 (0.118–0.204)`. A unit that the ends share with the estimate is said once."""
    if not cost or not (rate := cost.per_true_positive):
        return DASH
    written = _WRITTEN[cost.unit]
    value = written(rate.value)
    unit = value.lstrip("$0123456789.,")
    low, high = (written(end).removeprefix("$") for end in (rate.low, rate.high))
    if low.endswith(unit) and high.endswith(unit):
        low, high = low.removesuffix(unit), high.removesuffix(unit)
    return f"{value} ({low}–{high if math.isfinite(rate.high) else '∞'})"


def cost_evidence(cost: Cost) -> str:
    spent = _WRITTEN[cost.unit](cost.spent)
    return f"{spent} bought {count(cost.real, 'real finding')} in {count(cost.runs, 'fully labelled run')}."


def locations_text(locations: InvalidLocations) -> str:
    return rate_text(locations.rate, locations.invalid, locations.claims)


def recall_caveat(reviewer: Reviewer) -> str:
    if reviewer.checked_changes and not reviewer.recall.known:
        return f"No defect is known on the {count(reviewer.checked_changes, 'change')} checked."
    if reviewer.unlabelled_there:
        return f"Recall may rise: {count(reviewer.unlabelled_there, 'finding')} on the changes checked to label."
    return ""


def refuting(reviewer: Reviewer) -> str:
    refuted = reviewer.refuted
    if not refuted.records:
        return ""
    undecided = refuted.unsure + refuted.unlabelled
    return (
        f"Refuting held back {count(len(refuted.records), 'finding')}: it cost {count(refuted.real, 'real defect')} "
        f"and spared you {count(refuted.false_positive, 'false positive')}"
        + (f", with {undecided:,} undecided." if undecided else ".")
    )


def meaning(table: Table) -> str:
    """A plain sentence on how far to trust a pre-labeler."""
    if not table.observed or not table.baseline:
        return "There is no blind pair yet where you both decided."
    scores = (
        f"It agrees with you on {percent(table.observed.value)}; "
        f'always answering "{spoken(table.majority)}" would score {percent(table.baseline.value)}.'
    )
    if not table.kappa or table.in_majority == table.n:
        return (
            f"{scores} You gave one verdict on all the pairs that count (those with an unsure do not), "
            "so nothing shows that it can tell the two apart."
        )
    if table.kappa.high < 0:
        return f"{scores} That is worse than chance: do not lean on it."
    if table.kappa.low <= 0:
        return f"{scores} There is {INSUFFICIENT} that it beats chance: do not lean on it yet."
    least, most = (
        next(word for floor, word in _KAPPA_WORDS if end > floor) for end in (table.kappa.low, table.kappa.high)
    )
    beyond = f"Its agreement beyond chance is {least if least == most else f'{least} to {most}'}"
    if not table.observed.above(table.baseline):
        return f"{scores} {beyond}, with {INSUFFICIENT} that it beats that fixed answer."
    return f"{scores} {beyond}, and it beats that fixed answer."


def assistance(row: Agreement) -> str:
    said = []
    if assisted := row.assisted.pairs:
        rate = rate_text(row.assisted.observed, row.assisted.agreed, row.assisted.n)
        said.append(f"Counted apart: {count(assisted, 'assisted label')}, agreeing {rate}.")
    if row.persuaded:
        said.append(f"You changed {count(row.persuaded, 'blind label')} to its answer; they count as first made.")
    return " ".join(said)


def disagreement(dispute: Disagreement) -> str:
    said = ", ".join(f"{by}: {spoken(verdict)}" for by, verdict in dispute.verdicts.items())
    return f"{dispute.record.path}:{dispute.record.start_line} ({said})"


def everything(report: Report, reviewer: Reviewer | None, labeler: Agreement | None) -> list[str]:
    """All that there is to say, for a screen too small to show it beside the numbers."""
    said = [precision_comparison(report), recall_comparison(report), FEW_CHANGES if few_changes(report) else ""]
    if reviewer:
        tally = reviewer.tally
        said += [
            f"{reviewer_name(reviewer.name)}: precision {rate_text(tally.precision, tally.real, tally.decided)} "
            f"on {count(tally.changes, 'change')}; recall {recall_text(reviewer.recall)}; "
            f"cost per real finding {cost_text(reviewer.cost)}; "
            f"invalid locations {locations_text(reviewer.locations)}.",
            f"It raises {NOISY}." if tally.noisy else "",
            cost_evidence(reviewer.cost) if reviewer.cost else "",
            refuting(reviewer),
            recall_caveat(reviewer),
        ]
    said += [UNKNOWN_DEFECTS, NO_YARDSTICK]
    if labeler:
        said += [f"{labeler_name(labeler)}: {meaning(labeler.blind)}", assistance(labeler), labeler_comparison(report)]
    return [*filter(None, said), *(f"Owners disagree at {disagreement(one)}" for one in report.disagreements[:50])]
