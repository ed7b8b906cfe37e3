"""Findings as a SARIF 2.1.0 log."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from cervello_tui import __version__
from cervello_tui.domain.finding import Finding

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"critical": "error", "major": "error", "minor": "warning"}


def sarif(findings: Sequence[Finding], *, complete: bool = True) -> dict[str, Any]:
    """One run for all reviewers: a viewer closes an alert only when the same tool reports again without it."""
    rules = {rule: index for index, rule in enumerate(sorted({_rule(finding) for finding in findings}))}
    run = {
        "tool": {"driver": {"name": "Cervello", "version": __version__, "rules": [{"id": rule} for rule in rules]}},
        "invocations": [{"executionSuccessful": complete}],
        "results": [_result(finding, rules[_rule(finding)]) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> str:
    return finding.rule or finding.category


def _result(finding: Finding, rule_index: int) -> dict[str, Any]:
    path, start_line, end_line = finding.location
    place = {
        "artifactLocation": {"uri": quote(path), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": start_line, "endLine": end_line},
    }
    parts = (finding.title, finding.explanation, finding.suggestion and f"Suggestion: {finding.suggestion}")
    result = {
        "ruleId": _rule(finding),
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": {"text": _without_links("\n\n".join(filter(None, parts)))},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"cervelloAlarm/v1": finding.alarm},
        "properties": {"cervello": finding.to_json()},
    }
    if finding.set_aside:
        result["suppressions"] = [{"kind": "external", "status": "accepted"}]
    if finding.stale or finding.superseded:
        result["baselineState"] = "absent"
    return result


def _without_links(text: str) -> str:
    """SARIF viewers turn `[text](target)` into a link even in a plain message."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text
