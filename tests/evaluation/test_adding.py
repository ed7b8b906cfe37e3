import sys

import pytest

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Location
from cervello_tui.engine import labelling
from cervello_tui.engine.evaluation import adding, evaluating, reporting
from cervello_tui.engine.evaluation.planning import Plan, Selection
from cervello_tui.evaluation import case_file, corpus
from tests.support.project import claim

CODE = "".join(f"value_{number} = {number}\n" for number in range(1, 31))
KEY = "AKIA" + "Q7R2" * 4


@pytest.fixture
def changed(project):
    project.commit({"old name.py": CODE, "gone.py": "x = 1\n", "keys.py": f'KEY = "{KEY}"\n', ".env": "A=b\n"})
    project.write({"old name.py": None, "né.py": CODE + "more = 1\r\n", "gone.py": None, "new.py": CODE.upper()[:-1]})
    return project


def own(engine):
    return [source.case for source in corpus.load(engine.store_directory / "corpus")]


async def test_a_labelled_change_becomes_a_case_with_the_same_diff(changed):
    engine, checkpoint = changed.engine(), changed.capture()
    real, false, _ = changed.raise_findings(
        claim("new.py", 3, 'Says "x"\x7f'), claim("new.py", 10), claim("new.py", 15)
    )
    (twin,) = changed.raise_findings(claim("new.py", 2, end=4), reviewer="other")
    for finding, verdict in ((real, "real"), (twin, "real"), (false, "false_positive")):
        labelling.label(engine, finding, verdict)
    labelling.missed(engine, checkpoint, Location("né.py", 31, 31))
    status = changed.git("status", "--porcelain")
    added = adding.add(engine, checkpoint)
    assert "1 finding" in added.notices[0]
    (case,) = own(engine)
    assert [(str(each.location), each.category) for each in case.defects] == [("new.py:3", "logic"), ("né.py:31", None)]
    assert changed.git("status", "--porcelain") == status
    files = [path for path in (engine.store_directory / "corpus").rglob("*") if path.is_file()]
    assert not any(path.name == ".env" or KEY.encode() in path.read_bytes() for path in files)

    await evaluating.run(engine, Plan(Selection("own")))
    replayed = reporting.change_of(engine, case)
    assert [(file.to_json(), file.body()) for file in replayed.files] == [
        (file.to_json(), file.body()) for file in checkpoint.files
    ]
    with pytest.raises(CervelloError, match="exists already"):
        adding.add(engine, checkpoint, split="val")
    adding.add(engine, checkpoint, name="again")
    assert len(list((engine.store_directory / "corpus" / "codebases").iterdir())) == 1


def test_a_change_is_a_clean_control_only_once_it_is_fully_judged(changed):
    engine, checkpoint = changed.engine(), changed.capture()
    (finding,) = changed.raise_findings(claim("new.py", 3))
    labelling.mark_read(engine, checkpoint)
    with pytest.raises(CervelloError, match="label every finding"):
        adding.add(engine, checkpoint)
    labelling.label(engine, finding, "false_positive")
    with pytest.raises(CervelloError, match="cannot name a case"):
        adding.add(engine, checkpoint, name="../out")
    adding.add(engine, checkpoint)
    assert own(engine)[0].defects == ()


def test_a_culprit_becomes_a_case_once_its_defect_is_marked(project):
    good, culprit = project.commit({"a.py": "ok = True\n"}), project.commit({"a.py": "ok = False\n"}, "Break it")
    project.commit({"b.py": ""})
    project.run("bisect", good, "--", sys.executable, "-B", "-c", "import a; assert a.ok")
    assert f"--commit {culprit[:8]}" in project.run("eval", "add", "--culprit", status=2).stderr
    labelling.missed(project.engine(), project.capture(commit=culprit), Location("a.py", 1, 1), "Inverted", "logic")
    assert project.json("eval", "add", "--culprit", "--name", "broke")["defects"] == 1
    assert own(project.engine())[0].summary.endswith("Break it")


def test_a_change_with_more_defects_than_a_case_holds_is_refused(changed, monkeypatch):
    monkeypatch.setattr(case_file, "MAX_DEFECTS", 1)
    engine, checkpoint = changed.engine(), changed.capture()
    for line in (3, 20):
        labelling.missed(engine, checkpoint, Location("new.py", line, line))
    with pytest.raises(CervelloError, match="this change has 2"):
        adding.add(engine, checkpoint)
    assert not (engine.store_directory / "corpus").exists()
