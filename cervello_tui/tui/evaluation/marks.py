"""A run's hits, misses and noise, as the lists, the gutter and the detail pane show them."""

from typing import Literal, NamedTuple

from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.domain.text import count, one_line
from cervello_tui.evaluation.grading import why_noise
from cervello_tui.evaluation.scores import GradedRun
from cervello_tui.tui.canvas import Part, tail_of
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph

Kind = Literal["hit", "missed", "noise"]
KINDS: tuple[Kind, ...] = ("hit", "missed", "noise")
_MOST_SIGNS = 4


class Mark(NamedTuple):
    kind: Kind
    location: Location
    title: str
    defect: Defect | None = None
    claim: Claim | None = None


def marks_of(run: GradedRun) -> list[Mark]:
    hits, missed, noise = run.grade
    return [
        *(Mark("hit", claim.location, claim.title, defect, claim) for defect, claim in hits),
        *(Mark("missed", defect.location, defect.description, defect) for defect in missed),
        *(Mark("noise", claim.location, claim.title, claim=claim) for claim in noise),
    ]


def sign(kind: Kind, palette: Palette) -> Part:
    text, ink = {"hit": ("✓", palette.green), "missed": ("○", palette.red), "noise": ("✗", palette.yellow)}[kind]
    return text, ink + BOLD


def named(kind: Kind, palette: Palette) -> Part:
    text, style = sign(kind, palette)
    return f"{text} {kind:<7}", style


def tally(run: GradedRun, palette: Palette) -> list[Part]:
    parts: list[Part] = []
    if run.attempt.outcome != "complete":
        parts.append((f"{run.attempt.outcome} ", palette.red + BOLD))
    for kind, items in zip(KINDS, run.grade, strict=True):
        text, style = sign(kind, palette)
        if items:
            parts.append((f"{text} " * len(items) if len(items) <= _MOST_SIGNS else f"{text}×{len(items)} ", style))
    return parts or [("clean ", palette.green)]


def run_row(run: GradedRun, name: str, palette: Palette) -> RowParts:
    kind = "" if run.case.defects else "control: "
    left = [(f"{name}  ", PLAIN), (kind + one_line(run.case.summary), palette.muted)]
    return left, [(" ", PLAIN), *tally(run, palette)]


def mark_row(mark: Mark, width: int, palette: Palette) -> RowParts:
    place = tail_of(f"{mark.location.path.rpartition('/')[2]}:{mark.location.start_line}", max(8, width // 3))
    return [named(mark.kind, palette), (one_line(mark.title[:width]), PLAIN)], [(f" {place} ", palette.muted)]


def run_detail(run: GradedRun, palette: Palette) -> list[Paragraph]:
    truth = count(len(run.case.defects), "defect") if run.case.defects else "clean control"
    said: list[Paragraph] = [[(run.case.summary, BOLD), (f"  {run.case.split}, {truth}", palette.muted)]]
    said += [[(f"{run.attempt.outcome}: {problem}", palette.red)] for problem in run.attempt.problems]
    for mark in marks_of(run):
        said += [[], [named(mark.kind, palette), (str(mark.location), palette.muted)], [(mark.title, PLAIN)]]
    if run.attempt.invalid_location:
        said += [[], [(f"{count(run.attempt.invalid_location, 'claim')} cited no real place.", palette.muted)]]
    return said


def mark_detail(mark: Mark, run: GradedRun, palette: Palette) -> list[Paragraph]:
    said: list[Paragraph] = []
    if defect := mark.defect:
        facts = f"  {defect.location} · {defect.category or 'any category'}"
        said += [[("The defect", palette.accent + BOLD), (facts, palette.muted)], [(defect.description, PLAIN)]]
        if defect.needs:
            said.append([(f"Spotting it takes {', '.join(map(str, defect.needs))}.", palette.muted)])
        said.append([])
    if claim := mark.claim:
        facts = f"  {claim.location} · {claim.category} · {claim.status.replace('_', ' ')}"
        said += [[("The finding", palette.accent + BOLD), (facts, palette.muted)], [(claim.title, BOLD)]]
        said += [[(claim.explanation, PLAIN)]] if claim.explanation else []
        if mark.kind == "noise":
            said += [[], [(why_noise(claim, run.case.defects), palette.yellow)]]
    return said
