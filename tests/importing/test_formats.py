import json

import pytest

from cervello_tui.importers import formats
from cervello_tui.importers.result import MAX_TEXT
from tests.support.reports import imported, numbered, places, sarif_log, sarif_result


def read(value):
    return formats.read(json.dumps(value).encode(), "report.json").results


def test_sarif_tables_of_files_and_bases(changed):
    by_index = {"physicalLocation": {"artifactLocation": {"index": 1}, "region": {"startLine": 3}}}
    log = sarif_log(
        sarif_result("pay.py", 1, base="SRC"),
        sarif_result("src/pay.py", 2, base="%SRCROOT%"),
        {"message": {"text": "By index"}, "locations": [by_index]},
        sarif_result("pay.py", 4, base="LOOP"),
        artifacts=[{}, {"location": {"uri": "pay.py", "uriBaseId": "SRC"}}],
        originalUriBaseIds={
            "SRC": {"uri": "src/", "uriBaseId": "ROOT"},
            "ROOT": {"uri": "file:///C:/shop/"},
            "LOOP": {"uri": "a/", "uriBaseId": "LOOP"},
        },
    )
    report = imported(changed, log)
    assert (places(report), len(report.invalid)) == (["src/pay.py:1", "src/pay.py:2", "src/pay.py:3"], 1)


def test_sarif_regions(project):
    project.write({"a.txt": "éé\r\ntwo\nthree\n"})
    regions = {
        "a.txt:1": {"charOffset": 3},
        "a.txt:2": {"charOffset": 4, "charLength": 4},
        "a.txt:1-2": {"byteOffset": 4, "byteLength": 3},
        "a.txt:3": {"startLine": 3, "endLine": 9},
        "a.txt:1-3": {"startLine": 1, "endLine": 4, "endColumn": 1},
    }
    results = [sarif_result("a.txt", text=text, region=region) for text, region in regions.items()]
    results += [sarif_result("a.txt", text="a.txt:1", ruleId="whole"), sarif_result("a.txt", region={"charOffset": 99})]
    report = imported(project, sarif_log(*results))
    assert places(report) == [finding.title for finding in report.findings] == [*regions, "a.txt:1"]


def test_sarif_rules_give_the_message_severity_and_category():
    rules = [
        {"id": "style", "properties": {"tags": ["maintainability"]}},
        {
            "id": "sql",
            "messageStrings": {"default": {"text": "{{{0}}} reaches [a query](1), not f[x](2)"}},
            "shortDescription": {"text": "SQL injection"},
            "properties": {"security-severity": "9.8", "tags": ["external/cwe/cwe-089"]},
        },
        {"id": "leak", "defaultConfiguration": {"level": "error"}},
    ]
    template = {"id": "default", "arguments": ["name"]}
    log = sarif_log(
        {"ruleIndex": 1, "message": template, "relatedLocations": [{"id": 1}]},
        {"ruleId": "leak", "ruleIndex": 0, "message": {"text": "Uses {0} and {{}}"}},
        {"rule": {"index": 0, "toolComponent": {"index": 0}}, "message": {"text": "One\r\nTwo"}},
        rules=rules,
    )
    log["runs"][0]["tool"]["extensions"] = [{"rules": [{"id": "pack/race"}]}]
    assert [(each.rule, each.category, each.severity, each.title, each.explanation) for each in read(log)] == [
        ("sql", "security", "critical", "{name} reaches a query, not f[x](2)", "SQL injection"),
        ("leak", "resource", "major", "Uses {0} and {{}}", ""),
        ("pack/race", "concurrency", "minor", "One", "Two"),
    ]


def test_a_template_cannot_grow_without_limit():
    (result,) = read(sarif_log({"message": {"text": "{0}" * 5000, "arguments": ["word " * 100_000]}}))
    assert len(result.explanation) <= MAX_TEXT


def test_rdjson_and_rdjsonl_say_the_same(changed):
    place = {"path": "src/pay.py", "range": {"start": {"line": 2}, "end": {"line": 4, "column": 1}}}
    diagnostic = {"message": "Unused", "location": place, "code": {"value": None}, "suggestions": [{"text": "pass"}]}
    whole = {"source": {"name": "lint"}, "severity": "ERROR", "diagnostics": [diagnostic]}
    line = diagnostic | {"source": {"name": "lint"}, "severity": 1}
    assert read(whole) == read(line)
    (finding,) = imported(changed, whole).findings
    assert (finding.reviewer, finding.severity, finding.suggestion) == ("lint", "major", "pass")
    assert finding.location == ("src/pay.py", 2, 3)


def comment(body, **more):
    return {"path": "a.txt", "body": body, "user": {"login": "bot[bot]"}} | more


@pytest.mark.parametrize("joined", ["{}{}", "{}\n{}\n", "[{},{}]"])
def test_github_pages(project, joined):
    project.commit({"a.txt": numbered(8)})
    project.write({"a.txt": "new\nnewer\n" + numbered(8).replace("line 5\n", "")})
    first = [
        comment("a.txt:1-2", start_line=1, line=2, side="RIGHT", start_side="RIGHT"),
        comment("a.txt:7", line=5, side="LEFT"),
        comment("a.txt:4", line=None, original_line=2, diff_hunk="@@ -1,2 +1,2 @@\n line 1\n+line 2"),
        comment("a.txt:2", position=2, diff_hunk="@@ -1,2 +1,4 @@\n+new\n+newer"),
    ]
    second = [
        comment("a.txt:1", subject_type="file"),
        comment("Fixed since", line=None, original_line=2, diff_hunk="@@ -1,2 +1,2 @@\n line 1\n+gone"),
        comment("Thanks", line=2, in_reply_to_id=1, user={"login": "author"}),
    ]
    report = imported(project, joined.format(json.dumps(first), json.dumps(second)))
    assert places(report) == [finding.title for finding in report.findings]
    assert (report.imported, report.skipped, report.reviewers) == (5, {"outdated": 1, "a reply": 1}, ["bot[bot]"])


def test_a_bots_comment_is_titled_by_its_point():
    body = "_Potential issue_\r\n\r\n**Close the file.**\n\nIt leaks.<!-- id -->\n```suggestion\nwith f:\n```"
    (result,) = read(comment(body, line=1, user=None))
    assert (result.tool, result.title, result.suggestion) == ("ghost", "Close the file.", "with f:")
    assert result.explanation.endswith("It leaks.")
