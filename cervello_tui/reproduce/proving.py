"""From a finding and a test to evidence: run it on the checkpoint, then on the base."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from cervello_tui.checkpoint.tree import Tree
from cervello_tui.domain.finding import Evidence, Finding, Location
from cervello_tui.reproduce import cited
from cervello_tui.reproduce.layout import laid_out
from cervello_tui.reproduce.reproduction import Reproduction
from cervello_tui.reproduce.results import Attempt, Conclusion, Verdict, compare, conclude
from cervello_tui.reproduce.running import Bench
from cervello_tui.sandbox import confined

_BASE = "base"
_ON_BASE: dict[Verdict, str] = {"good": "New", "bad": "Not new", "skip": "Unknown whether it is new"}


@dataclass(frozen=True)
class Trial:
    test: Reproduction
    attempt: Attempt
    conclusion: Conclusion


async def try_test(bench: Bench, tree: Tree, location: Location, test: Reproduction) -> Trial:
    statements = cited.statements(location, tree.read([location.path])[location.path])
    async with laid_out(tree.write) as directory:
        attempt = await bench.run(directory, test, statements)
    conclusion = conclude(attempt, test)
    failing = tuple(dict.fromkeys(result.name for result in conclusion.proofs))
    return Trial(replace(test, failing=failing), attempt, conclusion)


async def evidence_of(bench: Bench, tree: Tree, trial: Trial, on_progress: Callable[[str], object]) -> Evidence:
    test, attempt, conclusion = trial.test, trial.attempt, trial.conclusion
    details = {"reason": conclusion.reason} if conclusion.reason else {}
    if conclusion.proofs:
        on_progress("Running it on the base")
        details[_BASE] = await _on_base(bench, tree, test)
        lines = sorted({line for result in conclusion.proofs for line in result.ran})
        details["lines_run"] = ", ".join(map(str, lines))
    where = f"in {confined.NAME}, on the change as it was reviewed (checkpoint {tree.checkpoint.id[:8]})"
    details |= test.details() | {"ran_with": f"{bench.toolchain.name}, {where}"}
    return Evidence(
        "test", conclusion.summary, attempt.command, attempt.exit_code, attempt.output, conclusion.status, details
    )


def gap(reason: str) -> Evidence:
    return Evidence("test", "No test ran.", status="verification_gap", details={"reason": reason})


def passed_on_base(finding: Finding) -> bool:
    proofs = [item for item in finding.evidence if item.status == "verified_defect"]
    return bool(proofs) and proofs[-1].details.get(_BASE, "").startswith(_ON_BASE["good"])


async def _on_base(bench: Bench, tree: Tree, test: Reproduction) -> str:
    if not (base := tree.checkpoint.base):
        return "There is no base: the change starts from nothing."
    async with laid_out(partial(tree.write, side="old")) as directory:
        verdict, why = compare(await bench.run(directory, test), test)
    return f"{_ON_BASE[verdict]}: on the base, {base[:8]}, {why}."
