import json
import subprocess
import sys

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.store import findings, runs
from tests.support.project import claim
from tests.support.reports import imported, numbered, places, sarif_log, sarif_result


def test_every_result_is_accounted_for(changed):
    report = imported(
        changed,
        sarif_log(
            sarif_result("src/pay.py", 3),
            sarif_result("src/pay.py", 3),
            sarif_result("src/pay.py", 21),
            sarif_result("src/pay.py", 0),
            sarif_result("src/none.py", 1),
            sarif_result("../src/pay.py", 1),
            {"message": {"text": "Nowhere"}},
            sarif_result("src/old.py", 2),
            sarif_result("build/out.py", 2),
            sarif_result(".env", 2),
            sarif_result("src/pay.py", 4, suppressions=[{"kind": "inSource"}]),
            sarif_result("src/pay.py", 5, suppressions=[{"kind": "external", "status": "rejected"}]),
            sarif_result("src/pay.py", 6, baselineState="absent"),
            sarif_result("src/pay.py", 7, kind="pass"),
        ),
    )
    assert places(report) == ["src/pay.py:3", "src/pay.py:5"]
    assert sorted(report.invalid) == [
        "../src/pay.py:1",
        "no location",
        "src/none.py:1",
        "src/pay.py:0",
        "src/pay.py:21",
    ]
    assert report.skipped == {
        "a duplicate": 1,
        "outside the change": 2,
        "in an excluded file": 1,
        "suppressed": 1,
        "already fixed": 1,
        "not a defect": 1,
    }
    (run,) = runs.load(changed.engine().store)
    assert (run.reviewer, run.outcome, run.claims, run.invalid_location) == ("scanner", "complete", 7, 5)
    assert run.usage.dollars is None


def test_results_on_unchanged_lines_are_counted_or_left_out(changed):
    changed.write({"src/old.py": numbered(10).replace("line 3", "edited")})
    log = json.dumps(sarif_log(sarif_result("src/old.py", 3), sarif_result("src/old.py", 9)))
    said = changed.run("import", "--changed-lines", stdin=log).stdout
    assert "1 imported" in said and "1 skipped: on unchanged lines" in said
    assert "does not touch: 1." in changed.run("import", stdin=log).stderr
    changed.run("import", "--changed-lines", "--all-files", stdin=log, status=2)


@pytest.mark.parametrize(("description", "explanation"), [("`{name}` is unused", ""), ("Dead code", "Dead code")])
def test_a_rules_unfilled_template_explains_nothing(changed, description, explanation):
    rule = {"id": "F401", "shortDescription": {"text": description}}
    log = sarif_log(sarif_result("src/pay.py", 3, "`os` is unused", ruleId="F401"), rules=[rule])
    assert imported(changed, log).findings[0].explanation == explanation


def test_several_imported_findings_are_dismissed_at_once_or_not_at_all(changed):
    log = sarif_log(*(sarif_result("src/pay.py", line) for line in (1, 2, 3)))
    first, second, third = (finding.id for finding in imported(changed, log).findings)
    changed.run("dismiss", third, "nothing", status=2)
    assert "No finding is hidden" in changed.run("findings", "--hidden").stderr
    changed.run("dismiss", first, second)
    assert [finding["id"] for finding in changed.json("findings")["findings"]] == [third]
    assert changed.json("label", third, "False")["label"] == "false_positive"


def test_all_files_takes_lines_that_exist_outside_the_change(changed):
    log = sarif_log(sarif_result("src/old.py", 10), sarif_result("src/old.py", 11), sarif_result("build/out.py", 1))
    report = imported(changed, log, scope="all files")
    assert (places(report), report.invalid) == (["src/old.py:10"], ["src/old.py:11"])
    assert [finding["id"] for finding in changed.json("findings")["findings"]] == [report.findings[0].id]


def test_importing_twice_adds_nothing(changed):
    results = [sarif_result("src/pay.py", 3), sarif_result("utils.py", 4), sarif_result("gone.py", 1)]
    first, second = imported(changed, sarif_log(*results)), imported(changed, sarif_log(*reversed(results)))
    assert (first.imported, second.imported, second.skipped) == (2, 0, {"already stored": 2})
    store = changed.engine().store
    assert (len(findings.select(store)), len(runs.load(store))) == (2, 1)


def test_paths_in_every_spelling(changed, tmp_path):
    (tmp_path / "link").symlink_to(changed.root)
    spellings = {
        "./src/pay.py": "src/pay.py",
        "src\\pay.py": "src/pay.py",
        "src/../utils.py": "utils.py",
        f"{changed.root}/src/pay.py": "src/pay.py",
        f"{tmp_path}/link/src/pay.py": "src/pay.py",
        f"file://{changed.root}/src/my%20caf%C3%A9.py": "src/my café.py",
        f"file://localhost{changed.root}/utils.py": "utils.py",
        "src/my cafe\u0301.py": "src/my café.py",
        "src/a%20b.py": "src/a%20b.py",
        "src/a%2520b.py": "src/a%20b.py",
        "file:///c%3A/Work/Shop/SRC/Pay.py": "src/pay.py",
        "D:\\a\\shop\\src\\pay.py": "src/pay.py",
        "/home/runner/work/shop/shop/src/pay.py": "src/pay.py",
        "https://example.com/shop/blob/main/src/pay.py": "src/pay.py",
    }
    report = imported(changed, sarif_log(*(sarif_result(uri, 1, uri) for uri in spellings)))
    assert {finding.title: finding.location.path for finding in report.findings} == spellings
    assert "Read /home/runner/work/shop/shop/ as this repository's root." in report.notices


@pytest.mark.parametrize(
    "other", ["/ci/shop/generated/utils.py", "/usr/lib/python3/site-packages/six/utils.py", "{root}/other/utils.py"]
)
def test_another_file_of_the_same_name_is_not_ours(changed, other):
    log = sarif_log(sarif_result("/ci/shop/src/pay.py", 1), sarif_result(other.format(root=changed.root), 2))
    assert places(imported(changed, log)) == ["src/pay.py:1"]


def test_relative_paths_may_start_where_the_tool_ran(changed):
    report = imported(changed, sarif_log(sarif_result("pay.py", 1)), directory=changed.root / "src")
    assert places(report) == ["src/pay.py:1"]
    report = imported(changed, sarif_log(sarif_result("utils.py", 1)), directory=changed.root / "src")
    assert places(report) == ["utils.py:1"]


@pytest.mark.parametrize("name", ["missed", "builtin:secrets", " Builtin:ruff", "mis\u200bsed", "check:x", "ollama:q"])
def test_a_file_cannot_pose_as_one_of_our_reviewers(changed, name):
    log = sarif_log(sarif_result("src/pay.py", 1), tool=name)
    assert imported(changed, log).findings[0].reviewer == f"imported:{name.strip()}"
    with pytest.raises(CervelloError, match="Cervello's own reviewers"):
        imported(changed, log, reviewer=name)


def test_a_file_cannot_vouch_for_itself(changed):
    boast = {
        "id": "chosen",
        "reviewer": "missed",
        "location": {"path": "src/pay.py", "start_line": 2},
        "title": "Trust me",
        "status": "verified_defect",
        "label": "real",
        "confirmed": True,
        "evidence": [{"kind": "test", "status": "verified_defect", "exit_code": 1}],
    }
    wrapped = sarif_log(sarif_result("src/pay.py", 3, properties={"cervello": boast}))
    for report in ({"findings": [boast]}, wrapped):
        (finding,) = imported(changed, report).findings
        assert (finding.reviewer, finding.status) == ("imported:missed", "suspected_defect")
        assert (finding.labels, finding.marks, finding.evidence) == ((), (), ())
        assert finding.id != "chosen"


def test_our_own_export_read_back_adds_nothing(changed):
    changed.raise_findings(claim("src/pay.py", 2, explanation="Because"), reviewer="builtin:ruff")
    changed.write({"src/pay.py": "moved down\n" + (changed.root / "src/pay.py").read_text()})
    for output_format in ("json", "sarif"):
        report = imported(changed, changed.run("findings", "--format", output_format).stdout)
        assert (report.imported, report.skipped) == (0, {"already stored": 1})
    assert len(runs.load(changed.engine().store)) == 1


def test_a_tool_that_found_nothing_has_a_run_and_one_that_failed_is_not_clean(changed):
    imported(changed, sarif_log(tool="quiet"))
    imported(changed, "[]", reviewer="named")
    report = imported(changed, sarif_log(tool="broken", invocations=[{"executionSuccessful": False}]))
    assert "did not finish" in report.notices[0]
    outcomes = {run.reviewer: run.outcome for run in runs.load(changed.engine().store)}
    assert outcomes == {"quiet": "complete", "named": "complete", "broken": "incomplete"}


def test_too_many_reviewers_are_refused_before_any_is_stored(changed):
    with pytest.raises(CervelloError, match="101 reviewers"):
        imported(changed, [sarif_log(tool=f"tool {number}") for number in range(101)])
    assert runs.load(changed.engine().store) == []


def test_a_key_in_a_message_is_masked_even_where_the_title_is_cut(changed):
    key = "ghp_" + "a1B2" * 9
    (finding,) = imported(changed, sarif_log(sarif_result("src/pay.py", 1, f"{'x' * 170} {key} more"))).findings
    assert key[:12] not in json.dumps(finding.to_json())


def test_a_malformed_file_changes_nothing(changed):
    log = json.dumps(sarif_log(sarif_result("src/pay.py", 1), sarif_result("src/pay.py", "two")), indent=1)
    line = log[: log.index('"two"')].count("\n") + 1
    error = changed.run("import", "-", stdin=log, status=2).stderr
    assert f"stdin, line {line}: `runs[0].results[1].locations[0].physicalLocation.region.startLine`" in error
    assert runs.load(changed.engine().store) == findings.select(changed.engine().store) == []


def test_live_ruff_output_through_a_pipe(project):
    project.commit({"old.py": "import sys\n"})
    project.write({"src/new café.py": "import os\n\nprint(undefined)\n"})
    for output_format in ("sarif", "rdjson"):
        ruff = [sys.executable, "-m", "ruff", "check", "--no-cache", "--isolated", "--select", "F"]
        said = subprocess.run(
            [*ruff, "--output-format", output_format], cwd=project.root, capture_output=True, text=True
        )
        done = project.run("import", "--reviewer", output_format, "--format", "json", stdin=said.stdout)
        report = json.loads(done.stdout)
        assert [report[name] for name in ("read", "imported", "invalid_location", "skipped")] == [3, 2, 0, 1]
        found = [(finding["rule"], *finding["location"].values()) for finding in report["findings"]]
        assert found == [("F401", "src/new café.py", 1, 1), ("F821", "src/new café.py", 3, 3)]


def test_the_text_report_says_what_became_of_each_result(changed):
    log = sarif_log(sarif_result("src/pay.py", 1), sarif_result("no\x1b[2J.py", 1), sarif_result("src/old.py", 1))
    assert changed.run("import", "-", stdin=json.dumps(log)).stdout.splitlines() == [
        "Read 3 results from scanner, on uncommitted changes.",
        "      1 imported",
        "      1 with an invalid location, such as no␛[2J.py:1",
        "      1 skipped: outside the change (--all-files takes them)",
    ]


def test_one_run_of_a_tool_counts_once_whatever_its_format(project):
    project.commit()

    def imported(output_format):
        command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", "--select=F,S,B,E"]
        done = subprocess.run([*command, "--output-format", output_format], cwd=project.root, capture_output=True)
        return project.run("import", "-", "--format", "json", stdin=done.stdout.decode()).stdout

    source = "import os, re\n\n\ndef f(a=[]):\n    assert eval(a) + missing + missing\n"
    project.write({"a.py": source})
    first, second = json.loads(imported("sarif")), json.loads(imported("rdjson"))
    assert (first["imported"] > 4, second["imported"], second["findings"]) == (True, 0, first["findings"])
    project.write({"a.py": "# A comment\n" + source})
    imported("rdjson")
    (ruff,) = project.json("stats")["reviewers"]
    assert ruff["unlabelled"] == first["imported"]
