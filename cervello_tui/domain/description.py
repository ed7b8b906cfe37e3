"""A finding in words. The detail pane, `explain` and the copy for an agent all say the same."""

from collections.abc import Iterator, Sequence

from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Label, latest, spoken
from cervello_tui.domain.reviewer import is_exploratory


def facts(finding: Finding) -> list[str]:
    said = [finding.reviewer, finding.rule, finding.status.replace("_", " ")]
    if is_exploratory(finding.reviewer):
        said.append("exploratory")
    if finding.confidence is not None:
        said.append(f"model-reported confidence {finding.confidence:.0%}")
    if finding.lifecycle in ("stale", "superseded"):
        said.append(finding.lifecycle)
    if finding.verb:
        said.append(f"{'dismissed' if finding.verb.kind == 'dismiss' else 'confirmed'} by {finding.verb.by}")
    return list(filter(None, said))


def sections(finding: Finding, prelabels: Sequence[Label] = ()) -> list[tuple[str, str]]:
    """Headings and their texts. Pre-labels appear only if they are passed in."""
    return [(heading, text.strip("\n")) for heading, text in _sections(finding, prelabels) if text.strip()]


def _sections(finding: Finding, prelabels: Sequence[Label]) -> Iterator[tuple[str, str]]:
    yield "Scenario", finding.explanation
    yield "Suggestion", finding.suggestion
    yield "Refuted", finding.refutation
    for label in prelabels:
        yield f"Pre-label: {spoken(label.label)}", f"{label.reason} ({label.by})".strip()
    owners = latest(finding.labels, "owner").values()
    verdicts = (f"{spoken(label.label)}, by {label.by}{'' if label.blind else ' (assisted)'}" for label in owners)
    yield "Owners disagree" if len({label.label for label in owners}) > 1 else "Label", "\n".join(verdicts)
    yield "Note", finding.note
    yield "Reason given", finding.verb.text if finding.verb else ""
    for evidence in reversed(finding.evidence):
        exit_code = "" if evidence.exit_code is None else f"  (exit {evidence.exit_code})"
        command = f"$ {evidence.command}{exit_code}" if evidence.command else ""
        yield f"Evidence: {evidence.kind}", "\n".join(filter(None, (evidence.summary, command, evidence.output)))
        yield from ((name.replace("_", " ").capitalize(), text) for name, text in evidence.details.items())


def as_text(finding: Finding, code: str = "", prelabels: Sequence[Label] = ()) -> str:
    about = " · ".join([finding.severity, finding.category, *facts(finding)])
    parts = [f"{finding.title}\n{finding.location}\n{about} · id {finding.id}", code]
    parts += [
        f"{heading}\n" + "\n".join(f"  {line}" for line in text.split("\n"))
        for heading, text in sections(finding, prelabels)
    ]
    return "\n\n".join(filter(None, parts))
