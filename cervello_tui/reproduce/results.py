"""What a run reported, and what that proves. Nothing here does I/O."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from cervello_tui.domain.finding import Status
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import one_line
from cervello_tui.reproduce.reproduction import Reproduction
from cervello_tui.reproduce.vacuous import is_vacuous

Kind = Literal["reproduced", "passed", "missed", "vacuous", "broken", "skipped", "stopped", "masked"]
Verdict = Literal["good", "bad", "skip"]
_FINISHED = b'{"finished":true}'
_BROKEN = "The test is broken."
_STATUS: dict[Kind, Status] = {
    "reproduced": "verified_defect",
    "passed": "suspected_defect",
    "missed": "suspected_defect",
    "vacuous": "suspected_defect",
}


class Result(BaseModel):
    """One line of a harness's report."""

    name: str
    outcome: Literal["passed", "skipped", "assertion", "error"]
    message: str = ""
    #: The first lines of the cited statements that it ran.
    ran: tuple[int, ...] = ()
    #: The test file's lines that were running when it failed, the innermost last.
    stack: tuple[int, ...] = ()
    #: The cited file was running too: the assertion is its own, or is in a callback that it called.
    under_cited: bool = False

    @property
    def said(self) -> str:
        return one_line(mask_text(self.message))[:300]


@dataclass(frozen=True)
class Attempt:
    command: str
    exit_code: int
    #: Masked.
    output: str
    results: Sequence[Result] = ()
    #: The runner came to its end. An early exit looks like a pass in every other way.
    finished: bool = False
    #: The limit that ended it.
    stopped: str = ""

    def having(self, outcome: str) -> list[Result]:
        return [result for result in self.results if result.outcome == outcome]

    @property
    def passing(self) -> set[str]:
        """A test can report more than once, as when its clean-up fails."""
        faulty = {result.name for result in self.results if result.outcome != "passed"}
        return {result.name for result in self.results} - faulty


class Conclusion(NamedTuple):
    kind: Kind
    summary: str
    #: For a gap, its cause.
    reason: str = ""
    #: The tests that showed the defect.
    proofs: Sequence[Result] = ()

    @property
    def status(self) -> Status:
        return _STATUS.get(self.kind, "verification_gap")


def read_report(report: bytes) -> tuple[list[Result], bool]:
    """The results, and whether the runner came to its end. A limit may have cut the last line short."""
    results = []
    for line in report.splitlines():
        with suppress(ValidationError):
            results.append(Result.model_validate_json(line))
    return results, _FINISHED in report.replace(b" ", b"").splitlines()


def conclude(attempt: Attempt, test: Reproduction) -> Conclusion:
    """One test must both run the cited lines and fail on an assertion that says something."""
    if attempt.stopped:
        return Conclusion("stopped", "The test was stopped.", f"{attempt.stopped[0].upper()}{attempt.stopped[1:]}.")
    failed = attempt.having("assertion")
    reached = [result for result in failed if result.ran]
    meant = [result for result in reached if result.under_cited or not is_vacuous(test.path, test.source, result.stack)]
    if proofs := [result for result in meant if "[masked" not in result.message]:
        return Conclusion("reproduced", "The test ran the cited lines and failed on an assertion.", proofs=proofs)
    if meant:
        return Conclusion(
            "masked", "The test failed, perhaps because of a mask.", f"It saw a masked secret. {meant[0].said}"
        )
    if reached:
        line = f" on line {reached[0].stack[-1]}" if reached[0].stack else ""
        return Conclusion("vacuous", f"The assertion{line} fails whatever the code does, so it proves nothing.")
    if failed:
        return Conclusion("missed", "The test failed without running the cited lines, so it proves nothing about them.")
    if errors := attempt.having("error"):
        return Conclusion("broken", _BROKEN, f"It failed, but not on an assertion. {errors[0].said}".strip())
    passed, skipped = attempt.having("passed"), attempt.having("skipped")
    if not attempt.finished:
        return Conclusion("broken", _BROKEN, f"The run ended early, with exit code {attempt.exit_code}.")
    if any(result.ran for result in passed):
        return Conclusion("passed", "The test ran the cited lines and passed.")
    if skipped:
        return Conclusion("skipped", "The test was skipped.", skipped[0].said or "It gave no reason for the skip.")
    if passed:
        return Conclusion("missed", "The test passed without running the cited lines.")
    return Conclusion("broken", _BROKEN, "No test in the file ran.")


def compare(attempt: Attempt, test: Reproduction) -> tuple[Verdict, str]:
    """Whether another version of the code has the defect that `test.failing` showed, and why we say so."""
    if attempt.stopped:
        return "skip", f"the test was stopped: {attempt.stopped}"
    own = [result for result in attempt.results if result.name in test.failing]
    if any(result.outcome == "assertion" for result in own):
        return "bad", "the test fails on an assertion"
    if attempt.passing >= {*test.failing}:
        return "good", "the test passes"
    cause = next((result.said for result in own or attempt.results if result.outcome != "passed" and result.said), "")
    return "skip", f"the test does not run ({cause or f'exit code {attempt.exit_code}'})"
