"""What both hooks do: review a change, and pick the findings that are worth stopping for."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from cervello_tui.checkpoint.capture import base_rules
from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.finding import Finding, Severity
from cervello_tui.domain.label import AGENT
from cervello_tui.domain.reviewer import SECRETS
from cervello_tui.engine import findings
from cervello_tui.engine.core import Engine
from cervello_tui.engine.review import reviewing
from cervello_tui.engine.review.reviewing import Progress, Report


@dataclass(frozen=True)
class Gate:
    #: With the findings of every reviewer, imported ones included.
    report: Report
    threshold: Severity

    @property
    def blocking(self) -> list[Finding]:
        return self.report.blocking(self.threshold)


async def review(
    engine: Engine,
    checkpoint: Checkpoint,
    fail_on: Severity | None = None,
    on_progress: Callable[[str], object] = lambda _: None,
    by: str | None = None,
) -> Gate:
    def tell(step: Progress) -> None:
        if step.is_worth_telling:
            on_progress(step.message)

    report = await reviewing.review(engine, checkpoint, by=by, on_progress=tell)
    # An import can hold a whole project's findings. Those in other files are not this change's doing.
    standing = [each for each in findings.of_change(engine, checkpoint) if each.location.path in checkpoint.by_path]
    shown = tuple(finding for finding in standing if stands(finding))
    hidden = tuple(finding for finding in standing if not stands(finding))
    threshold = fail_on or base_rules(engine.repo, checkpoint.base, engine.config)[0].fail_on
    return Gate(replace(report, findings=shown, hidden=hidden), threshold)


def stands(finding: Finding) -> bool:
    """Whether it is open. Only an owner's dismissal closes a secret, or a defect that an owner calls real."""
    if finding.stale or finding.superseded or finding.label == "false_positive":
        return False
    by_agent = finding.verb is not None and finding.verb.by.startswith(AGENT)
    return not finding.hidden or (by_agent and (finding.reviewer == SECRETS or finding.label == "real"))
