"""Taking findings from another tool, so that it can be measured like any reviewer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Category, Claim, Finding, Location
from cervello_tui.domain.run import Problem, Run
from cervello_tui.domain.spend import Usage
from cervello_tui.domain.text import digest
from cervello_tui.engine import changes, recording
from cervello_tui.engine.core import Engine
from cervello_tui.engine.findings import of_change
from cervello_tui.importers import formats, names
from cervello_tui.importers.placing import Placed, Scope, place
from cervello_tui.importers.result import Reading
from cervello_tui.store import findings

MAX_REVIEWERS = 100
#: All that tells one claim from another.
Said = tuple[Location, Category, str, str, str]


@dataclass
class Report:
    """`imported`, the invalid and the skipped add up to `read`."""

    checkpoint: Checkpoint
    read: int
    imported: int = 0
    #: Of the results that were taken, those that cite no line that the change touches.
    on_unchanged_lines: int = 0
    #: What each result cited that does not exist.
    invalid: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    reviewers: list[str] = field(default_factory=list)
    #: The file's findings, including those that an earlier import stored.
    findings: list[Finding] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint.id,
            "read": self.read,
            "imported": self.imported,
            "invalid_location": len(self.invalid),
            "skipped": self.skipped.total(),
            "skipped_because": dict(self.skipped.most_common()),
            "reviewers": self.reviewers,
            "notices": self.notices,
            "findings": [finding.to_json() for finding in self.findings],
        }


def import_findings(
    engine: Engine,
    checkpoint: Checkpoint,
    data: bytes,
    name: str,
    *,
    reviewer: str | None = None,
    scope: Scope = "changed files",
    directory: Path | None = None,
) -> Report:
    """Store the file's results as findings on the checkpoint. A malformed file stores nothing."""
    reading = formats.read(data, name)
    if reviewer is not None:
        reading = _signed(reading, names.from_user(reviewer))
    placement = place(reading.results, changes.tree(engine, checkpoint), directory=directory, scope=scope)
    report = Report(checkpoint, len(reading.results))
    report.notices += [f"Read {root} as this repository's root." for root in placement.foreign_roots]
    by_tool = {tool: Placed() for tool in reading.tools} | placement.by_tool
    if len(by_tool) > MAX_REVIEWERS:
        raise CervelloError(
            f"{name} names {len(by_tool):,} reviewers, and the limit is {MAX_REVIEWERS}. "
            "Split it, or give them one name with --reviewer."
        )
    if not by_tool:
        report.notices.append(f"{name} names no tool and holds no results, so nothing was recorded.")
    if by_tool and not checkpoint.files and scope != "all files":
        report.notices.append(f"The change ({checkpoint.title}) is empty. Choose another with --base or --commit.")
    stored = _stored(engine, checkpoint, by_tool)
    for tool, placed in by_tool.items():
        report.invalid += placed.invalid
        report.skipped += placed.skipped
        report.on_unchanged_lines += placed.on_unchanged_lines
        # A tool whose every result was left out, such as the author of a reply, has not reviewed the change.
        if tool in reading.tools or placed.claims or placed.invalid:
            _record(engine, report, tool, placed, stored, failed=tool in reading.failed)
    return report


def _stored(engine: Engine, checkpoint: Checkpoint, tools: Iterable[str]) -> dict[str, dict[Said, Finding]]:
    """By reviewer, the findings that these tools' results may repeat."""
    standing = findings.of_checkpoint(engine.store, checkpoint.id)
    if ours := {tool for tool in tools if names.from_file(tool) != tool}:
        # Our own export also lists findings that were carried over from earlier checkpoints.
        standing += [finding for finding in of_change(engine, checkpoint) if finding.reviewer in ours]
    stored: dict[str, dict[Said, Finding]] = defaultdict(dict)
    for finding in standing:
        stored[finding.reviewer][_said(finding)] = finding
    return stored


def _signed(reading: Reading, reviewer: str) -> Reading:
    results = [replace(result, tool=reviewer) for result in reading.results]
    return Reading(results, [reviewer], {reviewer} if reading.failed else set())


def _said(claim: Claim) -> Said:
    return claim.location, claim.category, claim.rule, claim.title, claim.explanation


def _gist(claim: Claim) -> tuple[object, ...]:
    """What a check's result keeps in every format. Formats differ on the category, the severity and the help text."""
    return claim.location.path, claim.location.start_line, claim.rule, claim.title


def _as_stored(claims: list[Claim], stored: Mapping[Said, Finding]) -> list[Claim]:
    """Swap each result that an earlier import stored from another format for that finding, one for one."""
    said = set(map(_said, claims))
    unmatched: dict[tuple[object, ...], list[Claim]] = defaultdict(list)
    for key, finding in reversed(list(stored.items())):
        if finding.rule and key not in said:
            unmatched[_gist(finding)].append(finding)
    return [
        same.pop() if _said(claim) not in stored and (same := unmatched.get(_gist(claim))) else claim
        for claim in claims
    ]


def _record(
    engine: Engine,
    report: Report,
    tool: str,
    placed: Placed,
    stored: Mapping[str, dict[Said, Finding]],
    *,
    failed: bool,
) -> None:
    checkpoint, reviewer = report.checkpoint, names.from_file(tool)
    # Going backwards keeps the first of each set of duplicates.
    distinct = {_said(claim): claim for claim in reversed(placed.claims)}
    # Our own export names our own reviewers. Read back in, its findings are the ones already there.
    ours = {said: stored[tool][said] for said in distinct if tool != reviewer and said in stored[tool]}
    claims = [claim for said, claim in reversed(distinct.items()) if said not in ours]
    claims = _as_stored(claims, stored[reviewer])
    found = []
    if claims or placed.invalid or not ours:
        run = _run(checkpoint, reviewer, claims, placed.invalid, failed=failed)
        found = recording.record(engine, checkpoint, run, claims)
        report.reviewers.append(reviewer)
        report.notices += [problem.message for problem in run.problems]
    added = sum(_said(finding) not in stored[reviewer] for finding in found)
    stored[reviewer].update({_said(finding): finding for finding in found})
    report.imported += added
    report.skipped += Counter(
        {
            "already stored": len(ours) + len(found) - added,
            "a duplicate": len(placed.claims) - len(ours) - len(found),
        }
    )
    report.findings += [*ours.values(), *found]


def _run(checkpoint: Checkpoint, reviewer: str, claims: list[Claim], invalid: list[str], *, failed: bool) -> Run:
    paths = tuple(file.path for file in checkpoint.included)
    return Run(
        checkpoint.id,
        reviewer,
        "incomplete" if failed else "complete",
        reviewed=() if failed else paths,
        problems=(Problem(f"{reviewer} says that it did not finish. Run it again.", paths),) if failed else (),
        claims=len(claims) + len(invalid),
        invalid_location=len(invalid),
        usage=Usage(dollars=None),
        # The same results make the same run, so a second import adds nothing to any statistic.
        id=digest(checkpoint.id, reviewer, sorted(map(_said, claims)), len(invalid), failed),
    )
