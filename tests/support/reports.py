"""Other tools' reports, and a way to import one."""

import json

from cervello_tui.engine import importing


def sarif_result(uri, line=None, text="It breaks", *, base=None, region=None, **more):
    artifact = {"uri": uri} | ({"uriBaseId": base} if base else {})
    place = {"artifactLocation": artifact, "region": region or ({"startLine": line} if line is not None else None)}
    return {"message": {"text": text}, "locations": [{"physicalLocation": place}]} | more


def sarif_log(*results, tool="scanner", rules=(), **more):
    run = {"tool": {"driver": {"name": tool, "rules": list(rules)}}, "results": list(results)}
    return {"version": "2.1.0", "runs": [run | more]}


def imported(project, report, **options):
    """Import bytes, text or a JSON value into the current change, and check that every result is accounted for."""
    text = report if isinstance(report, str | bytes) else json.dumps(report, indent=1)
    data = text.encode() if isinstance(text, str) else text
    done = importing.import_findings(project.engine(), project.capture(), data, "report.json", **options)
    assert done.imported + len(done.invalid) + done.skipped.total() == done.read
    return done


def places(report):
    return [str(finding.location) for finding in report.findings]


def numbered(lines):
    return "".join(f"line {number}\n" for number in range(1, lines + 1))
