import json
import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.stats import fill
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Evidence, Location
from cervello_tui.domain.label import FIRST_DATE, VERDICTS, Label
from cervello_tui.domain.label_file import new_labels
from cervello_tui.engine import backlog, changes, label_files, labelling, metrics
from cervello_tui.exporters.labels import without_code
from cervello_tui.importers.labels import read
from cervello_tui.store import findings, labels
from tests.support.label_lines import LABELER, change, jsonl, line, model, owner
from tests.support.project import OWNER, Project, claim

CODE = "total = price * secret_formula(order)"
KEY = "AKIA" + "Q7" * 8


@pytest.fixture
def raised(project):
    project.commit({"pay.py": "import os\n"})
    project.write({"pay.py": f"import os\n{CODE}\nrefund(total)\nlog(total)\n", "old.txt": b"caf\xe9\r\nno end"})
    project.write({".env": f"AWS_KEY={KEY}\n", "z.py": f"key = '{KEY}'\n"})
    quoting = {
        "explanation": f"See `total` in `{CODE}`:\n```py\n{CODE}\n```",
        "suggestion": CODE,
        "evidence": (Evidence("test", CODE, CODE, 1, CODE, "verified_defect", {"test": CODE}),),
    }
    claims = (
        claim("pay.py", 2, "Wrong total", **quoting),
        claim("pay.py", 3, "Refunds twice"),
        claim("pay.py", 4, "Logs"),
    )
    return sorted(project.raise_findings(*claims), key=lambda finding: finding.location)


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "empty").engine()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labels.jsonl"


def prelabel(engine, finding, verdict="real", reason="It overflows"):
    labels.add_label(engine.store, finding.alarm, Label(LABELER, "model", verdict, reason=reason))


def stats(engine):
    return metrics.of_history(engine).to_json()


def take(engine, file, *lines):
    file.write_text(jsonl(*lines))
    return label_files.import_labels(engine, [file])


def test_a_round_trip_gives_the_same_stats_and_the_same_file(project, raised, empty, file, tmp_path):
    engine = project.engine()
    fill(engine.store, 300, 10)
    prelabel(engine, raised[0])
    labelling.label(engine, raised[0], "false_positive", reveal_after=True)
    labelling.label(engine, raised[0], None)
    labelling.label(engine, raised[1], "real")
    labelling.mark(engine, raised[1], "note", "Zweimal – 二回\u2028")
    labelling.missed(engine, project.capture(), Location("pay.py", 1, 1))
    project.write({"clean.py": "x = 1\n"})
    project.raise_findings(reviewer="quiet")
    label_files.export(engine, file)
    assert all(json.loads(text)["id"] for text in file.read_text().splitlines())
    label_files.import_labels(empty, [file])
    assert stats(empty) == stats(engine) == metrics.of_files([file]).to_json()
    label_files.export(empty, again := tmp_path / "again.jsonl")
    assert again.read_text() == file.read_text()
    for store in (empty, engine):
        before = findings.select(store.store)
        done = label_files.import_labels(store, [file])
        assert (done.new_findings, done.new_labels, findings.select(store.store)) == (0, 0, before)


def test_reviews_that_found_nothing_survive_a_round_trip(project, empty, file):
    project.write({"pay.py": "x = 1\n"})
    project.raise_findings()
    label_files.export(project.engine(), file)
    label_files.import_labels(empty, [file])
    assert [reviewer["name"] for reviewer in stats(empty)["reviewers"]] == ["tool"]


def test_code_is_exported_only_when_asked_for_and_then_the_diff_opens(project, raised, empty, file):
    engine = project.engine()
    prelabel(engine, raised[0], reason=f"`{CODE}` overflows")
    labelling.label(engine, raised[0], "real")
    labelling.mark(engine, raised[0], "note", f"Try:\n    {CODE}")
    label_files.export(engine, file)
    assert "secret_formula" not in file.read_text()
    assert "See `total` in [code]" in file.read_text()
    label_files.import_labels(engine, [file])
    assert CODE in labelling.refreshed(engine, raised[0]).note
    label_files.import_labels(empty, [file])
    label_files.export(engine, file, with_code=True)
    label_files.import_labels(empty, [file])
    assert KEY not in file.read_text()
    original, copy = project.capture(), changes.stored(empty, raised[0].checkpoint)
    assert [one.body() for one in copy.files] == [one.body() for one in original.files]
    (finding,) = findings.with_ids(empty.store, [raised[0].id])
    assert (finding.suggestion, finding.evidence[0].output, finding.status) == (CODE, CODE, "suspected_defect")
    file.write_text(file.read_text().replace("refund(total)", "refund(0)"))
    with pytest.raises(CervelloError, match=r"line 1: `changes\[0\].code.files\[2\].diff`: is damaged"):
        label_files.read([file])


@pytest.mark.parametrize("quoted", ["```\nx = 1", "~~~py\nx = 1\n~~~", "``x = `1` ``", "`x=1`", "\n\tx = 1\n    y"])
def test_every_way_of_quoting_code_is_left_out(quoted):
    assert without_code(f"In `pay.total()`: {quoted}").split() == ["In", "`pay.total()`:", "[code]"]


def test_an_export_keeps_the_owner_blind(project, raised, file):
    engine = project.engine()
    for finding, reason in zip(raised, ("decided", "waiting", "teammate's"), strict=True):
        prelabel(engine, finding, reason=f"Reason: {reason}")
    labelling.label(engine, raised[0], "real")
    labels.add_label(engine.store, raised[2].alarm, Label("b@example.com", "owner", "real"))
    assert label_files.export(engine, file).withheld == 2
    assert re.findall(r"Reason: \w+", file.read_text()) == ["Reason: decided"]
    assert [labelling.label(engine, one, "unsure").labels[-1].blind for one in raised] == [False, True, True]


def test_a_key_that_an_imported_finding_quotes_is_masked(empty, file):
    take(empty, file, line(title="Harmless"), line(title=f"Leaks {KEY}", explanation=KEY, suggestion=KEY))
    harmless, leaking = findings.select(empty.store)
    assert harmless.title == "Harmless"
    assert leaking.title.startswith("Leaks [masked") and KEY not in repr(leaking)


def test_an_imported_prelabel_can_still_be_labelled_blind(empty, file):
    take(empty, file, line(model("real")))
    assert labelling.label(empty, findings.select(empty.store)[0], "real").labels[-1].blind


def test_unexported_counts_the_findings_whose_labels_no_file_holds(project, raised, file):
    engine = project.engine()
    take(engine, file, line("real"))
    prelabel(engine, raised[2])
    assert label_files.unexported(engine) == 0
    for finding in (raised[0], raised[0], raised[1]):
        labelling.label(engine, finding, "real")
    assert "2 labels not yet exported" in project.run("stats").stderr
    label_files.export(engine, file)
    assert label_files.unexported(engine) == 0
    labelling.label(engine, raised[0], "unsure")
    file.write_text(file.read_text().replace(OWNER, "b@example.com"))
    label_files.import_labels(engine, [file])
    assert label_files.unexported(engine) == 1


def test_two_owners_merge_in_git_and_their_disagreement_is_shown(project, raised):
    project.run("labels", "export")
    project.commit()
    exported = f"labels/{OWNER}.jsonl"
    store = project.root / ".git/cervello"
    shutil.copytree(store, project.root.parent / "saved")
    project.git("switch", "--quiet", "--create", "theirs")
    project.git("config", "user.email", "B@example.com")
    labelling.label(project.engine(), raised[0], "false_positive")
    labelling.label(project.engine(), raised[1], "real")
    project.run("labels", "export", exported)
    project.commit()
    project.git("switch", "--quiet", "main")
    project.git("config", "user.email", OWNER)
    mine = replace(project.engine(), store_directory=project.root.parent / "saved")
    labelling.label(mine, raised[0], "real")
    label_files.export(mine)
    project.commit()
    project.git("merge", "--quiet", "--no-edit", "theirs")
    said = project.run("labels", "import").stdout
    assert "0 new findings, 1 new label." in said
    assert f"pay.py:2 (b@example.com: false positive, {OWNER}: real)" in said
    (tool,) = project.json("stats")["reviewers"]
    assert (tool["real"], tool["unsure"], tool["unlabelled"]) == (1, 1, 1)
    project.run("labels", "export")
    assert len((project.root / exported).read_text().splitlines()) == 3


def test_a_new_clone_gets_its_labels_back_and_keeps_a_false_alarm_hidden(project, raised):
    labelling.label(project.engine(), raised[1], "false_positive")
    project.run("labels", "export", "../saved.jsonl")
    shutil.rmtree(project.root / ".git/cervello")
    project.run("labels", "import", "../saved.jsonl")
    assert [one["label"] for one in project.json("findings")["findings"]] == [None, "false_positive", None]
    project.write({"pay.py": "# Moved.\n" + (project.root / "pay.py").read_text()})
    (again,) = project.raise_findings(claim("pay.py", 4, "Refunds twice"))
    assert again.hidden
    assert stats(project.engine())["reviewers"][0]["false_positive"] == 1


def test_one_label_changes_one_line(project, raised, file):
    label_files.export(project.engine(), file)
    before = set(file.read_text().splitlines())
    labelling.label(project.engine(), raised[1], "real")
    label_files.export(project.engine(), file)
    assert len(set(file.read_text().splitlines()) - before) == 1


@pytest.mark.parametrize(
    ("content", "words"), [(jsonl(line("real")), "1 label that this store lacks"), ("notes\n", "not a label file")]
)
def test_an_export_never_overwrites_what_it_would_lose(project, raised, file, content, words):
    file.write_text(content)
    assert words in project.run("labels", "export", file, status=2).stderr
    assert file.read_text() == content


def test_the_default_export_stays_in_the_repository(project, raised, tmp_path):
    (project.root / "labels").symlink_to(tmp_path)
    with pytest.raises(CervelloError, match="outside the repository"):
        label_files.export(project.engine())


def test_labels_pass_through_pipes_and_need_no_repository(project, raised, tmp_path):
    labelling.label(project.engine(), raised[0], "real")
    piped = project.run("labels", "export", "-").stdout
    text = project.run("stats", "--labels", "-", "--by", "severity", stdin=piped, cwd=tmp_path).stdout
    assert re.search(r"tool +100% \(20–100%\) +1 +0 +0 +2 +1\n  major ", text)
    assert "cannot be its own yardstick" in text


def test_stats_of_one_change_leave_the_others_out(project, raised, file):
    take(project.engine(), file, line("false_positive", reviewer="tool"))
    labelling.label(project.engine(), raised[0], "real")
    labelling.mark_read(project.engine(), project.capture())
    (tool,) = project.json("stats", "--uncommitted")["reviewers"]
    assert (tool["real"], tool["false_positive"], tool["unlabelled"], tool["recall"]["value"]) == (1, 0, 2, 1)


GOOD = line("real")


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (line("rael"), r"`labels\[0\].label`: should be 'real'"),
        (line({"by": "x", "kind": "owner", "lable": "real"}), r"`labels\[0\].label`: is missing"),
        (line(owner("real", at="yesterday")), r"`labels\[0\].at`"),
        (line(owner("real", at="1969-01-01")), r"`labels\[0\].at`"),
        (line(category="style"), "`category`"),
        (line(schema="labels.v2"), "`schema`"),
        (line(reviewer=" "), "`reviewer`"),
        (line(at=9, end=3), "`location.end_line`"),
        (line(at=10**30), "`location.start_line`"),
        (line(id=GOOD["id"]), "`id`: .* already names another finding"),
        (change("c1", {"id": "r", "reviewer": "a", "outcome": "complete", "dollars": -1}), "dollars`"),
        ("text", "should be an object"),
    ],
)
def test_a_malformed_file_changes_nothing_and_names_the_line_and_field(empty, file, bad, words):
    with pytest.raises(CervelloError, match=f"labels.jsonl, line 2: .*{words}"):
        take(empty, file, GOOD, bad)
    assert not findings.select(empty.store)


def test_an_id_that_the_store_uses_for_another_finding_is_refused(empty, file):
    take(empty, file, GOOD)
    with pytest.raises(CervelloError, match="already names another finding here"):
        take(empty, file, line("real"), line("false_positive", id=GOOD["id"]))
    assert [finding.label for finding in findings.select(empty.store)] == ["real"]


def test_a_file_as_people_save_and_type_it_reads_as_a_clean_one():
    clean = line("false_positive", severity="major")
    typed = clean | {"category": "Logic", "severity": "MAJOR", "rule": None, "mine": 1}
    typed["labels"] = [{"by": f" {OWNER.title()}", "kind": "Owner", "label": "False-Positive"}]
    saved = f"\ufeff\r\n{json.dumps(typed)}\r\n\r\n".encode()
    assert read([("a", saved)]) == read([("b", jsonl(clean).encode())])


@pytest.mark.parametrize("when", [{}, {"at": "2025-01-01T10:00:00Z"}])
def test_a_verdict_edited_in_the_file_is_taken(empty, file, when):
    first = line(owner("real", **when))
    edited = first | {"labels": [owner("false_positive", **when)]}
    assert [take(empty, file, fields).new_labels for fields in (first, edited, edited)] == [1, 1, 0]
    assert findings.select(empty.store)[0].label == "false_positive"
    assert stats(empty)["reviewers"][0]["false_positive"] == 1


def test_the_latest_label_counts_whichever_was_imported_first(empty, file):
    late = line(owner("real", at="2025-02-01T00:00:00Z"))
    take(empty, file, late)
    take(empty, file, late | {"labels": [owner("false_positive", at="2025-01-01T00:00:00Z")]})
    assert stats(empty)["reviewers"][0]["real"] == 1


def test_labels_follow_a_finding_that_another_clone_filed_under_another_alarm(empty, file):
    here = line("real", alarm="ours")
    take(empty, file, here)
    theirs = {"alarm": "theirs", "labels": [owner("unsure", "b@example.com")]}
    take(empty, file, here | theirs, line(change="c2") | theirs)
    assert [(one.alarm, len(one.labels)) for one in findings.select(empty.store)] == [("ours", 2)] * 2


LOG = st.lists(
    st.builds(
        Label,
        st.sampled_from("ab"),
        st.just("owner"),
        st.sampled_from((*VERDICTS, None)),
        st.sampled_from((0, FIRST_DATE, FIRST_DATE + 1, FIRST_DATE + 9)),
    ),
    max_size=6,
)


@given(LOG, LOG)
def test_joining_a_log_twice_adds_nothing(first, second):
    known = new_labels([], first)
    joined = sorted(known + new_labels(known, second), key=lambda label: label.at)
    assert len({(label.by, label.at) for label in joined}) == len(joined)
    assert not new_labels(joined, second)


def test_an_empty_file_can_be_written_over_but_is_not_read_as_no_labels(project, raised, file):
    file.touch()
    with pytest.raises(CervelloError, match="is empty"):
        metrics.of_files([file])
    assert label_files.export(project.engine(), file).findings == 3


@pytest.mark.parametrize("imported_first", [True, False])
def test_teammates_on_different_checkpoints_label_one_finding(project, tmp_path, file, imported_first):
    project.commit({"pay.py": f"{CODE}\nrefund(total)\n"})
    theirs = Project(shutil.copytree(project.root, tmp_path / "theirs"))
    theirs.git("config", "user.email", "b@example.com")
    theirs.write({"pay.py": f"import os\n\n\ndef pay():\n    {CODE}\n    refund(total)\n", "scratch.txt": "note\n"})
    disputed, other_code = theirs.raise_findings(claim("pay.py", 6), claim("pay.py", 1))
    labelling.label(theirs.engine(), disputed, "false_positive")
    labelling.label(theirs.engine(), other_code, "false_positive")
    label_files.export(theirs.engine(), file)

    if imported_first:
        label_files.import_labels(project.engine(), [file])
    project.write({"pay.py": f"import sys\n\n\ndef pay():\n    {CODE}\n    refund(total)\n"})
    same, new = project.raise_findings(claim("pay.py", 6), claim("pay.py", 1))
    assert (same.hidden, new.hidden, new.label) == (imported_first, False, None)
    labelling.label(project.engine(), same, "real")
    label_files.export(project.engine(), tmp_path / "ours.jsonl")
    assert len(label_files.import_labels(project.engine(), [file]).disagreements) == 1
    for report in (stats(project.engine()), project.json("stats", "--labels", tmp_path)):
        (tool,) = report["reviewers"]
        assert (tool["real"], tool["false_positive"], tool["unsure"], tool["unlabelled"]) == (0, 1, 1, 1)


def test_a_label_that_is_added_to_a_line_without_a_time_is_its_latest(empty, file):
    fields = line(owner("real", at="2025-01-01T10:00:00Z"))
    take(empty, file, fields)
    fields["labels"].append(owner("false_positive"))
    assert [take(empty, file, fields).new_labels for _ in range(2)] == [1, 0]
    assert findings.select(empty.store)[0].label == "false_positive"


def test_a_label_stays_with_its_file_when_a_copy_takes_the_old_name(project):
    code = f"{CODE}\nrefund(total)\n"
    project.commit({"base.txt": "x\n"})
    project.write({"a.py": code})
    labelling.label(project.engine(), *project.raise_findings(claim("a.py", 2)), "real")
    project.write({"a.py": None, "b.py": code})
    project.raise_findings(claim("b.py", 2))
    project.write({"a.py": code})
    project.raise_findings(claim("a.py", 2))
    listed = project.json("findings")["findings"]
    assert [(one["location"]["path"], one["label"]) for one in listed] == [("a.py", None), ("b.py", "real")]


def test_the_queue_shows_the_record_whose_code_is_here(project, raised, file):
    theirs = line(alarm=raised[0].alarm, reviewer="tool", change="elsewhere")
    take(project.engine(), file, theirs)
    assert set(backlog.unlabelled_ids(project.engine())) == {finding.id for finding in raised}
