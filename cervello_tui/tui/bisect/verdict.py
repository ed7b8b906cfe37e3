"""The words beside the culprit's diff, and the rows of the list of runs."""

from collections.abc import Callable

from cervello_tui.bisect import wording
from cervello_tui.domain.bisection import Bisection
from cervello_tui.domain.clock import local_time
from cervello_tui.engine.bisect.watching import Progress
from cervello_tui.tui.bisect.signs import sign
from cervello_tui.tui.canvas import Part
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph

_LISTED_CANDIDATES = 200


def welcome(palette: Palette, key_of: Callable[[str], str]) -> list[Paragraph]:
    key = palette.accent + BOLD
    return [
        [],
        [("Find the commit that broke a command.", BOLD)],
        [("Several commits are tested at once, in scratch checkouts. Keep editing meanwhile.", palette.muted)],
        [],
        [(f"{key_of('bisect_start'):>7}", key), ("  start with the form above", PLAIN)],
        [(f"{key_of('bisect_edit'):>7}", key), ("  edit it; tab moves between its fields", PLAIN)],
        [],
        [("The command exits", palette.muted)],
        [("      0", palette.green + BOLD), ("  where the code is good", PLAIN)],
        [("  1–127", palette.red + BOLD), ("  where it is bad", PLAIN)],
        [("    125", palette.yellow + BOLD), ("  where it cannot be tested", PLAIN)],
    ]


def heading(progress: Progress, palette: Palette) -> RowParts:
    bisection = progress.bisection
    if bisection.first_bad:
        return [(" First bad commit ", palette.red + BOLD), (bisection.first_bad[:12], palette.yellow + BOLD)], []
    outcome = wording.outcome(bisection, running=False)
    return [(f" {outcome[0].upper()}{outcome[1:]}", palette.yellow + BOLD)], []


def verdict(progress: Progress, palette: Palette, key_of: Callable[[str], str], asking: str) -> list[Paragraph]:
    """`asking` names the model that is working on hypotheses."""
    bisection = progress.bisection
    said: list[Paragraph] = []
    if commit := progress.commits.get(bisection.first_bad or ""):
        merge = " · a merge, shown against its first parent" if len(commit.parents) > 1 else ""
        said += [
            [(commit.subject, BOLD)],
            [(f"{commit.author} · {local_time(commit.time * 10**6)}{merge}", palette.muted)],
        ]
    if bisection.problem:
        said.append([(bisection.problem, PLAIN)])
    if not bisection.conclusion:
        said.append([(f"Every finished run is stored. Press {key_of('bisect_resume')} to go on.", PLAIN)])
    if not bisection.first_bad:
        for candidate in bisection.candidates[:_LISTED_CANDIDATES]:
            said.append([(f"  {candidate[:8]} ", palette.yellow), (progress.subject(candidate), PLAIN)])
    said += [[(notice, palette.yellow)] for notice in progress.notices]
    if bisection.first_bad:
        said += _hypotheses(bisection, palette, key_of, asking)
    if (seen := progress.decisive) and seen.output.strip():
        ending = "" if seen.exit_code is None else f", exit {seen.exit_code}"
        said += [[], [("Output", palette.accent + BOLD), (f" at {seen.commit[:8]}{ending}", palette.muted)]]
        said.append([(seen.output.rstrip(), PLAIN)])
    return said


def _hypotheses(bisection: Bisection, palette: Palette, key_of: Callable[[str], str], asking: str) -> list[Paragraph]:
    title: Part = ("Hypotheses", palette.accent + BOLD)
    if not bisection.hypotheses:
        state = f"asking {asking}…" if asking else f"press {key_of('bisect_hypotheses')} to ask a model"
        return [[], [title, (f" {state}", palette.muted)]]
    said: list[Paragraph] = [[], [title, (f" by {bisection.model}, untested", palette.muted)]]
    for rank, hypothesis in enumerate(bisection.hypotheses, 1):
        said += [
            [(f"{rank} ", palette.accent + BOLD), (hypothesis.cause, BOLD)],
            [("Evidence ", palette.cyan), (hypothesis.evidence, PLAIN)],
            [("Experiment ", palette.cyan), (hypothesis.experiment, PLAIN)],
            [],
        ]
    return said[:-1]


def run_sign(bisection: Bisection, running: bool, palette: Palette) -> Part:
    return ("●", palette.accent) if running else sign("pass" if bisection.first_bad else "skip", palette)


def run_row(bisection: Bisection, running: bool, palette: Palette) -> RowParts:
    mark, outcome = run_sign(bisection, running, palette), wording.outcome(bisection, running)
    left = [mark, (f" {outcome:<15}", PLAIN), (f" {bisection.plan.check}", palette.muted)]
    return left, [(f" {local_time(bisection.at)[5:]} ", palette.muted)]
