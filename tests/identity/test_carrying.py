"""A finding through the life of a change, on real repositories."""

import subprocess
import sys
from dataclasses import replace

import pytest

from cervello_tui.domain.finding import Location
from cervello_tui.domain.run import Run
from cervello_tui.engine import findings, labelling, recording
from cervello_tui.store import findings as stored
from tests.support.project import claim

BASE = """import ledger


def charge(order):
    amount = order.total
    ledger.post(order.id, amount)
    return amount
"""
PAY = f"""{BASE}

def refund(order, customer):
    amount = order.total - order.fee
    ledger.post(order.id, -amount)
    return amount
"""
FIXED = PAY.replace("ledger.post(order.id, -amount)", "ledger.post(order.refund_id, -amount)")
LINE = 12
TITLE = "The refund reuses the journal key of the charge"
REWORDED = "Journal key collides with the charge, so refunds are skipped"
OTHER = "A timeout here leaves the customer waiting forever"
MODEL = "ollama:small+context-v1"


class Owner:
    def __init__(self, project):
        self.project = project
        project.commit({"pay.py": BASE, "notes.txt": "First note\nSecond note\n"})
        project.git("switch", "--quiet", "--create", "feature")
        project.write({"pay.py": PAY})

    def review(self, line=LINE, title=TITLE, path="pay.py", reviewer=MODEL, spec=None, **more):
        (finding,) = self.project.raise_findings(claim(path, line, title, **more), reviewer=reviewer, **spec or {})
        return finding

    def label(self, finding, verdict):
        return labelling.label(self.project.engine(), finding, verdict)

    def mark(self, finding, kind):
        return labelling.mark(self.project.engine(), finding, kind)

    def sees(self, **spec):
        return findings.of_change(self.project.engine(), self.project.capture(**spec))

    def places(self, **spec):
        return {finding.id: str(finding.location) for finding in self.sees(**spec)}

    def lifecycles(self):
        return {one.id: one.lifecycle for one in findings.everything(self.project.engine(), self.project.capture())}

    def insert(self, lines=2):
        self.project.write({"pay.py": "# A comment\n" * lines + (self.project.root / "pay.py").read_text()})

    def rebase(self, files):
        self.project.commit()
        self.project.git("switch", "--quiet", "main")
        self.project.commit(files)
        self.project.git("rebase", "--quiet", "main", "feature")


@pytest.fixture
def owner(project):
    return Owner(project)


def insert(owner):
    owner.insert()
    return "pay.py", LINE + 2


def commit_and_edit(owner):
    owner.project.commit()
    return insert(owner)


def rename_twice(owner):
    owner.project.write({"pay.py": None, "billing.py": PAY})
    owner.sees()
    owner.project.write({"billing.py": None, "money/billing.py": f"# Money\n{PAY}"})
    return "money/billing.py", LINE + 1


def reformat(owner):
    split = "ledger.post(\n        order.id,\n        -amount,\n    )"
    owner.project.write({"pay.py": PAY.replace("ledger.post(order.id, -amount)", split).replace("\n", "\r\n")})
    return "pay.py", LINE


def rebase(owner):
    owner.rebase({"pay.py": f"import os\n{BASE}"})
    owner.project.git("reflog", "expire", "--expire=now", "--all")
    owner.project.git("gc", "--quiet", "--prune=now")
    return "pay.py", LINE + 1


def rebase_over_a_rename(owner):
    owner.rebase({"pay.py": None, "billing.py": BASE})
    return "billing.py", LINE


def rename_the_function(owner):
    owner.project.write({"pay.py": PAY.replace("def refund", "def give_back")})
    return "pay.py", LINE


MOVES = [insert, commit_and_edit, rename_twice, reformat, rebase, rebase_over_a_rename, rename_the_function]


@pytest.mark.parametrize("move", MOVES)
def test_a_label_follows_the_code_and_then_passes_to_the_reworded_finding(owner, move):
    first = owner.label(owner.review(), "real")
    path, line = move(owner)
    (carried,) = owner.sees()
    assert (carried.id, carried.location[:2], carried.label) == (first.id, (path, line), "real")

    second = owner.review(line, REWORDED, path)
    assert (second.alarm, second.label) == (first.alarm, "real")
    assert [finding.id for finding in owner.sees()] == [second.id]
    assert owner.lifecycles() == {first.id: "superseded", second.id: "open"}


def test_a_file_that_the_change_adds_is_followed_through_a_rename(owner):
    owner.project.write({"pay.py": BASE, "new.py": PAY})
    first = owner.mark(owner.review(path="new.py"), "dismiss")
    owner.project.write({"new.py": None, "newer.py": f"\n{PAY}"})
    assert owner.places() == {first.id: f"newer.py:{LINE + 1}"}
    assert owner.review(LINE + 1, path="newer.py").hidden


@pytest.mark.parametrize("original", [PAY, None], ids=["kept", "deleted"])
def test_the_same_code_in_another_file_is_another_finding(owner, original):
    owner.project.write({"pay.py": BASE, "one.py": PAY, "two.py": PAY})
    owner.mark(owner.review(path="one.py"), "dismiss")
    owner.project.write({"one.py": original, "notes.txt": "Edited\n"})
    assert not owner.review(path="two.py").hidden


def test_changed_code_is_stale_and_its_dismissal_hides_nothing(owner):
    first = owner.mark(owner.review(), "dismiss")
    owner.project.write({"pay.py": FIXED})
    assert owner.sees() == []
    assert owner.lifecycles() == {first.id: "stale"}
    assert findings.as_seen(owner.project.engine(), owner.project.capture(), first).lifecycle == "stale"
    assert not owner.review().hidden


def test_a_dismissal_holds_in_a_later_change_until_it_is_undone(owner):
    first = owner.mark(owner.review(), "dismiss")
    owner.project.commit()
    owner.project.git("branch", "--force", "main")
    owner.insert()
    assert owner.sees() == []
    again = owner.review(LINE + 2)
    assert again.hidden
    owner.mark(first, "restore")
    assert [finding.hidden for finding in owner.sees()] == [False]


@pytest.mark.parametrize(
    "different",
    [{"title": OTHER}, {"category": "security"}, {"rule": "B2"}, {"line": LINE - 1}, {"line": 6}],
    ids=str,
)
def test_a_different_defect_is_never_hidden(owner, different):
    owner.mark(owner.review(), "dismiss")
    assert not owner.review(**different).hidden


def test_a_wider_citation_of_the_same_defect_is_the_same_finding(owner):
    first = owner.review()
    assert owner.review(LINE - 1, end=LINE).alarm == first.alarm


def test_two_findings_of_one_run_never_share_an_alarm(owner):
    first = owner.mark(owner.review(), "dismiss")
    owner.insert()
    engine, checkpoint = owner.project.engine(), owner.project.capture()
    run = Run(checkpoint.id, MODEL)
    parts = [recording.record(engine, checkpoint, run, [claim("pay.py", LINE + 2, said)]) for said in (TITLE, REWORDED)]
    assert [part[0].alarm == first.alarm for part in parts] == [True, False]


def test_wording_breaks_the_tie_between_two_defects_on_one_line(owner):
    before = owner.project.raise_findings(claim("pay.py", LINE, TITLE), claim("pay.py", LINE, f"{TITLE} twice over"))
    owner.insert()
    after = owner.project.raise_findings(*(claim("pay.py", LINE + 2, one.title) for one in reversed(before)))
    assert {one.title: one.alarm for one in after} == {one.title: one.alarm for one in before}


@pytest.mark.parametrize(
    ("reviewer", "verdict", "joins"),
    [
        ("ollama:small+diff-v1", "real", True),
        ("ollama:small+context-v1+rules-abc123", None, True),
        ("ollama:large+context-v1", "real", False),
        ("ollama:large+context-v1", None, False),
        ("ollama:large+context-v1", "false_positive", True),
        ("missed", "false_positive", False),
    ],
)
def test_who_joins_an_alarm(owner, reviewer, verdict, joins):
    first = owner.label(owner.review(), verdict)
    second = owner.review(reviewer=reviewer)
    assert (second.alarm == first.alarm) == joins
    assert second.hidden == (joins and verdict == "false_positive")
    assert first.id in owner.places()


def test_hiding_counts_once_against_each_reviewer(owner):
    owner.label(owner.review(), "false_positive")
    owner.insert()
    assert owner.review(LINE + 2, REWORDED).hidden
    assert owner.review(LINE + 2, reviewer="other").hidden
    counts = {row["name"]: row["false_positive"] for row in owner.project.json("stats")["reviewers"]}
    assert counts == {MODEL: 1, "other": 1}


@pytest.mark.parametrize(
    ("kept_by", "stays"), [(None, False), ("false_positive", False), ("real", True), ("confirm", True)]
)
def test_a_finding_is_dropped_once_its_reviewer_reads_past_it(owner, kept_by, stays):
    first = owner.review()
    (owner.mark if kept_by == "confirm" else owner.label)(first, kept_by)
    owner.insert()
    checkpoint = owner.project.capture()
    recording.record(owner.project.engine(), checkpoint, Run(checkpoint.id, MODEL, "failed"), [])
    owner.project.raise_findings(reviewer="someone else")
    assert len(owner.sees()) == 1
    owner.project.raise_findings(reviewer=MODEL)
    assert len(owner.sees()) == stays
    owner.label(first, "real")
    assert len(owner.sees()) == 1


@pytest.mark.parametrize("spec", [{"uncommitted": True}, {"commit": "HEAD~"}], ids=str)
def test_a_review_of_another_part_of_the_work_drops_nothing(owner, spec):
    owner.project.commit({"pay.py": f"{BASE}\nRATE = compute_the_rate()\n"})
    owner.project.commit({"pay.py": f"{PAY}\nRATE = compute_the_rate()\n"})
    first = owner.review()
    owner.insert()
    owner.project.raise_findings(reviewer=MODEL, **spec)
    assert owner.sees(**spec) == []
    assert owner.places() == {first.id: f"pay.py:{LINE + 2}"}


def test_an_undone_edit_shows_its_own_findings_as_open(owner):
    owner.review()
    second = owner.review(title=REWORDED)
    owner.insert()
    third = owner.review(LINE + 2)
    owner.project.write({"pay.py": PAY})
    assert [(one.id, one.lifecycle) for one in owner.sees()] == [(second.id, "open")]
    assert owner.lifecycles()[third.id] == "superseded"


def test_missed_defects_and_findings_outside_the_change_survive_a_rebase(owner):
    project = owner.project
    missed = labelling.missed(project.engine(), project.capture(), Location("pay.py", 6, 6))
    outside = owner.review(2, path="notes.txt", reviewer="tool")
    owner.insert()
    assert owner.places() == {missed.id: "pay.py:8", outside.id: "notes.txt:2"}
    owner.rebase({"notes.txt": "Title\nFirst note\nSecond note\n"})
    assert owner.places() == {missed.id: "pay.py:8", outside.id: "notes.txt:3"}


def test_a_finding_on_an_unchanged_line_leaves_with_its_file(project):
    project.commit({"a.py": "first = 1\nsecond = 2\n", "b.py": "third = 3\n"})
    project.write({"a.py": "first = 1\nsecond = 22\n", "b.py": "third = 33\n"})
    project.raise_findings(claim("a.py", 1))
    project.write({"a.py": "first = 1\nsecond = 2\n"})
    assert not project.json("findings")["findings"]
    project.write({"a.py": "first = 1\nsecond = 222\n"})
    assert len(project.json("findings")["findings"]) == 1


def test_another_branch_does_not_show_this_ones_findings(owner):
    owner.review(6)
    owner.project.commit()
    owner.project.git("switch", "--quiet", "--create", "other", "main")
    owner.project.write({"pay.py": f"{BASE}\nCURRENCY = 'EUR'\n"})
    assert owner.sees() == []


def test_findings_on_a_pushed_range_show_in_the_working_tree(owner):
    owner.project.commit()
    first = owner.review(spec={"base": "main", "head": "HEAD"})
    owner.insert()
    assert owner.places() == {first.id: f"pay.py:{LINE + 2}"}


@pytest.mark.parametrize(("path", "content"), [(".env", "KEY=1\n"), ("notes.txt", None), ("notes.txt", "\n")])
def test_a_finding_on_a_file_with_no_code_keeps_its_dismissal(owner, path, content):
    owner.project.write({path: content})
    first = owner.mark(owner.review(1, path=path), "dismiss")
    owner.insert()
    assert owner.places() == {first.id: f"{path}:1"}
    assert owner.review(1, path=path).hidden


def test_findings_from_a_label_file_are_carried_once_their_change_has_been_opened(owner, monkeypatch, tmp_path):
    first = owner.label(owner.review(), "real")
    monkeypatch.setenv("CERVELLO_STORE", str(tmp_path / "another clone"))
    unknown = replace(first, id="elsewhere", alarm="elsewhere", checkpoint="never stored")
    stored.add(owner.project.engine().store, [first, unknown])
    assert owner.places() == {first.id: f"pay.py:{LINE}"}
    owner.insert()
    assert owner.places() == {first.id: f"pay.py:{LINE + 2}"}
    assert owner.lifecycles() == {first.id: "open", unknown.id: "open"}


def test_carrying_loads_no_parser(owner):
    owner.review()
    owner.insert()
    script = """
import pathlib, sys
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.engine import changes
from cervello_tui.engine import core
from cervello_tui.engine import findings
engine = core.Engine.open(pathlib.Path())
print(len(findings.of_change(engine, changes.capture(engine, ChangeSpec()))), "tree_sitter" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=owner.project.root, text=True) == "1 False\n"


def test_a_key_that_a_claim_quotes_is_masked(owner):
    key = "AKIA" + "Q" * 16
    clean, quoting = owner.project.raise_findings(claim("pay.py", 5), claim("pay.py", 6, explanation=f"It has {key}"))
    assert (clean.title, quoting.explanation[:30]) == ("It breaks", "It has [masked:aws-access-key:")


@pytest.mark.parametrize("failure", ["raises TypeError and mean fails", "raises an error and mean fails"])
def test_another_way_for_a_line_to_fail_is_another_defect(project, failure):
    project.commit()
    project.write({"a.py": "def mean(rows):\n    return fetch_total(rows) / len(rows)\n"})

    def raised(title, explanation):
        return project.raise_findings(claim("a.py", 2, title, explanation=explanation), reviewer=MODEL)[0]

    said = "When rows is empty, len(rows) is zero and mean raises ZeroDivisionError."
    labelling.label(project.engine(), raised("Division by zero on empty rows", said), "false_positive")
    said = "An empty list of rows makes len zero so it raises ZeroDivisionError."
    assert raised("Empty rows cause division by zero", said).hidden
    assert not raised("Generator rows are exhausted", f"When rows is a generator, len(rows) {failure}.").hidden
