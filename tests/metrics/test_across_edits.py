"""Marks, misses and counts, while the change is being edited."""

import pytest

from cervello_tui.domain.finding import Location
from cervello_tui.engine import backlog, findings, label_files, labelling, metrics
from tests.support.project import claim

PAY = "def refund(order):\n    amount = order.total\n    ledger.post(amount)\n    return amount\n"


@pytest.fixture
def work(project):
    project.commit()
    project.write({"pay.py": PAY})
    return project


def edit(project):
    project.write({"pay.py": "# A comment\n" + (project.root / "pay.py").read_text()})


def miss(project, line):
    return labelling.missed(project.engine(), project.capture(), Location("pay.py", line, line), f"Line {line}")


def recalls(report):
    return {reviewer.name: (reviewer.recall.found, reviewer.recall.known) for reviewer in report.reviewers}


def test_taking_the_read_mark_back_takes_it_from_earlier_edits_but_not_from_commits(work):
    engine = work.engine()
    work.git("switch", "--quiet", "--create", "feature")
    work.commit()
    for spec in ({"commit": "HEAD"}, {}):
        work.raise_findings(claim("pay.py", 2), **spec)
        labelling.mark_read(engine, work.capture(**spec))
        edit(work)
    work.raise_findings(claim("pay.py", 4))
    for _ in range(2):
        labelling.mark_read(engine, work.capture(), not labelling.is_read(engine, work.capture()))
    assert metrics.of_history(engine).history.read == {work.capture(commit="HEAD").id}


def test_a_miss_counts_against_whoever_read_its_code(work, tmp_path):
    work.write({"pay.py": PAY.replace("    ledger.post(amount)\n", "")})
    work.raise_findings(reviewer="too early")
    work.write({"pay.py": PAY})
    work.raise_findings(reviewer="before")
    edit(work)
    marked = miss(work, 4)
    edit(work)
    work.raise_findings(reviewer="after")
    (found,) = work.raise_findings(claim("pay.py", 5), reviewer="finder")
    labelling.label(work.engine(), found, "real")
    assert [one.location.start_line for one in findings.of_change(work.engine(), work.capture())] == [5, 5]
    again = labelling.missed(work.engine(), work.capture(), Location("pay.py", 5, 5), marked.title)
    assert again.alarm == marked.alarm
    work.write({"pay.py": PAY.replace("post(amount)", "post(-amount)")})
    work.raise_findings(reviewer="too late")

    report = metrics.of_history(work.engine())
    expected = {"too early": (0, 0), "before": (0, 1), "after": (0, 1), "finder": (1, 1), "too late": (0, 0)}
    assert (recalls(report), report.missed) == (expected, 1)
    label_files.export(work.engine(), tmp_path / "out.jsonl")
    assert metrics.of_files([tmp_path / "out.jsonl"]).to_json() == report.to_json()


def test_an_undone_miss_is_neither_listed_nor_waiting_for_export(work):
    engine = work.engine()
    exported = miss(work, 1)
    work.run("labels", "export")
    for line in (2, 3, 4):
        labelling.label(engine, miss(work, line), None)
    edit(work)
    assert [one["title"] for one in work.json("findings", "--all")["findings"]] == ["Line 1"]
    assert label_files.unexported(engine) == 0
    labelling.label(engine, exported, None)
    assert label_files.unexported(engine) == 1
    work.run("labels", "export")
    assert (label_files.unexported(engine), work.json("findings", "--all")["findings"]) == (0, [])


def test_the_picker_lists_a_change_once_with_its_carried_findings(work):
    first, *_ = work.raise_findings(claim("pay.py", 1), claim("pay.py", 2), claim("pay.py", 3), reviewer="a")
    labelling.label(work.engine(), first, "real")
    for _ in range(2):
        edit(work)
        work.raise_findings(claim("pay.py", 1), reviewer="b")
    latest, standing = work.capture(), len(findings.of_change(work.engine(), work.capture()))
    work.write({"pay.py": None, "other.py": "other = 1\n"})
    work.raise_findings(claim("other.py", 1))

    rows = [(row.id, row.findings, row.unlabelled) for row in backlog.stored_changes(work.engine())]
    assert (rows, standing) == ([(work.capture().id, 1, 1), (latest.id, 4, 3)], 4)


def test_labelling_does_not_load_the_code_that_carries_findings(work, monkeypatch):
    (found,) = work.raise_findings(claim("pay.py", 1))
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = work.run("label", found.id, "real").stderr
    assert ("engine.findings" in imported, "cervello_tui.identity" in imported) == (True, False)
