"""A report as headings, tables and lists, which the text and Markdown formats both print."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cervello_tui.domain.clock import local_time
from cervello_tui.domain.spend import money
from cervello_tui.evaluation import sentences
from cervello_tui.evaluation.report import Report, Row
from cervello_tui.evaluation.sentences import mean, seconds, share

CHANCE = "  by chance"


class Section(NamedTuple):
    title: str
    #: The first row is the header.
    table: Sequence[Sequence[str]] = ()
    lines: Sequence[str] = ()


def sections(report: Report, *, runs: bool) -> list[Section]:
    """With `runs`, every run's missed defects and noise are listed too."""
    evaluation = report.evaluation
    found = [Section(f"Evaluation {evaluation.id[:8]}, {local_time(evaluation.at)}", lines=[sentences.scope(report)])]
    found += _tables([row for row in report.rows if not row.exploratory], "")
    found += _tables([row for row in report.rows if row.exploratory], sentences.EXPLORATORY)
    found += [Section("Verdict", lines=sentences.verdicts(report)), Section("Notes", lines=sentences.cautions(report))]
    if runs:
        found += [Section(f"Runs of {row.name}", _runs(row, evaluation.repeat)) for row in report.rows if row.runs]
    found.append(Section("Settings", lines=list(settings(report, report.rows))))
    return [section for section in found if section.table or section.lines]


def _tables(rows: Sequence[Row], apart: str) -> list[Section]:
    if not rows:
        return []

    def table(header: Sequence[str], cells: Callable[[Row], Sequence[str]]) -> list[Sequence[str]]:
        return [("Configuration", *header), *((row.name, *cells(row)) for row in rows)]

    quality: list[Sequence[str]] = [("Configuration", "Precision", "Recall", "Runs")]
    for row in rows:
        scored = row.quality
        quality.append((row.name, share(scored.precision), share(scored.recall), sentences.outcomes(row)))
        quality.append((CHANCE, share(scored.chance_precision), share(scored.chance_recall), ""))
    noise = table(("False positives per case", "Alarms on controls", "Invalid locations"), _noise)
    cost = table(("p50", "p95", "Tokens in", "Tokens out", "Cost", "Cost per true positive"), _cost)
    suffix = " (exploratory)" if apart else ""
    return [
        Section(apart or "Quality, with 95% intervals", quality),
        Section(f"Noise{suffix}", noise),
        Section(f"Cost{suffix}", cost),
    ]


def _noise(row: Row) -> Sequence[str]:
    scored = row.quality
    return mean(scored.false_positives_per_case), share(scored.control_alarms), share(scored.invalid_locations)


def _cost(row: Row) -> Sequence[str]:
    total = row.cost.total
    tokens = f"{total.input_tokens:,}", f"{total.output_tokens:,}"
    return seconds(row.cost.p50), seconds(row.cost.p95), *tokens, money(total.dollars), sentences.per_true_positive(row)


def _runs(row: Row, repeats: int) -> list[Sequence[str]]:
    table: list[Sequence[str]] = [("Case", "Result", "Place", "What")]
    for run in row.runs:
        hits, missed, noise = run.grade
        entries: list[tuple[str, object, str]] = [
            *((run.attempt.outcome, "", problem) for problem in run.attempt.problems),
            *(("hit", claim.location, claim.title) for _, claim in hits),
            *(("missed", defect.location, defect.description) for defect in missed),
            *(("noise", claim.location, claim.title) for claim in noise),
        ] or [("clean" if run.attempt.outcome == "complete" else run.attempt.outcome, "", "")]
        for index, (result, place, what) in enumerate(entries):
            table.append(("" if index else sentences.run_name(run, repeats), result, str(place), what))
    return table


def settings(report: Report, rows: Sequence[Row]) -> Iterator[str]:
    shared = {"corpus": report.evaluation.corpus_hash, **report.evaluation.settings}
    yield ", ".join(f"{name} {value}" for name, value in shared.items())
    for reviewer, taken in {reviewer: taken for row in rows for reviewer, taken in row.settings.items()}.items():
        values = (f"{name} {'/'.join(map(str, values))}" for name, values in taken.items() if values != [None])
        yield f"{reviewer}: {', '.join(values)}".removesuffix(": ")
