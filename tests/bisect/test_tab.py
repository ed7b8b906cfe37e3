import asyncio
import shlex
import subprocess

import pytest

from cervello_tui.bisect.stages import scaled
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.engine import verifying
from cervello_tui.sandbox import bubblewrap
from cervello_tui.store import settings
from tests.support.bisecting import CHECK, CULPRIT, bisect, processes_with, regression, scratch_in, wait_for
from tests.support.interpreters import plain_python
from tests.support.project import CERVELLO, Project, claim
from tests.support.workbench import workbench


def gated(gate):
    """A check that waits, between the ends, until a file exists."""
    wait = f"until test $n = 0 -o $n = 20 -o -e {gate}; do sleep 0.05; done"
    return ["sh", "-c", f"n=$(cat number); echo '[/b]working on' $n; {wait}; {CHECK}"]


async def test_one_key_finds_the_demos_regression_and_another_opens_it_in_triage(project, tmp_path):
    project.run("demo", tmp_path / "lab")
    lab = Project(tmp_path / "lab")
    culprit = lab.git("log", "--format=%H", "-Sdays_late", "v1.0..main", "--", "billing/invoices.py")
    async with workbench(lab, (80, 24)) as ui:
        await ui.press("3", "enter")
        await ui.until(f"First bad commit {culprit[:12]}")
        await ui.until("billing/invoices.py")
        await ui.press("t")
        await ui.until(lambda: ui.app.triage.diff.checkpoint.head == culprit)
        assert ui.app.tab_id == "triage"


async def test_the_form_asks_for_what_is_missing_and_shows_a_refusal_with_its_output(project):
    ids = regression(project)
    async with workbench(project) as ui:
        await ui.press("3", "enter")
        await ui.until("Give a command")
        await ui.press(*"echo q$((6*7))", "enter")
        await ui.until("BAD (HEAD) passes")
        await ui.until("q42")
        await ui.press("e", "tab", "tab", "x", "enter")
        await ui.until("Jobs takes a whole number")
        await ui.press("escape")
        await asyncio.to_thread(bisect, project, CHECK)
        await ui.until("bisect 2 of 2")
        await ui.press("K")
        await ui.until(f"First bad commit {ids[CULPRIT][:12]}")


async def test_a_command_from_a_subfolder_stays_there_when_it_is_edited(project):
    ids = regression(project, more=lambda _: {"web/index": ""})
    await asyncio.to_thread(bisect, project, "grep", "RATE", "../shop.py", directory="web")
    async with workbench(project) as ui:
        await ui.press("3")
        await ui.until("cd web && grep RATE ../shop.py")
        await ui.press("e", *["tab"] * 5, "end", *"|grep 1", "enter")
        await ui.until(f"First bad commit {ids[CULPRIT][:12]}")


async def test_stop_and_go_on_then_hypotheses(project, tmp_path, model_server):
    ids, gate = regression(project), tmp_path / "gate"
    guess = {"cause": "The rate [b]doubled", "evidence": "shop.py:1", "experiment": "Print RATE"}
    model_server.answer = {"hypotheses": [guess] * 3}
    settings.put(project.engine().store, "bisect.command", shlex.join(gated(gate)))
    async with workbench(project, model="ollama:tiny") as ui:
        await ui.press("3", "enter")
        await ui.until(lambda: any(f"[/b]working on {number}" in ui.text() for number in range(3, 20)))
        await ui.press("X")
        await ui.until("Press c to go on")
        gate.touch()
        await ui.press("c")
        await ui.until("3 The rate [b]doubled")
        assert all(text in ui.text() for text in (ids[CULPRIT][:12], "RATE = 2", "Experiment Print RATE"))
        # Every bar but the first has narrowed the range.
        assert all("o" in stage.cells for stage in ui.app.tab.progress.stages)
        assert set(ui.app.tab.progress.stages[1].cells) != {"o"}
        await ui.press("o", "enter")
        await ui.until(f"working on {CULPRIT - 1}")


async def test_a_run_from_the_command_line_is_watched_at_any_size(project, tmp_path):
    ids, gate = regression(project), tmp_path / "gate"
    async with workbench(project) as ui:
        await ui.press("3")
        command = [*CERVELLO, "bisect", "v1", "--jobs", "8", "--", *gated(gate)]
        with subprocess.Popen(command, cwd=project.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            try:
                await ui.until(lambda: ui.text().count("[/b]working on") >= 8)
                assert "of 20 left" in ui.text()
                for size in ((20, 5), (40, 12), (80, 24)):
                    await ui.pilot.resize_terminal(*size)
                    assert len(ui.strips()) == size[1]
            finally:
                gate.touch()
            await ui.until(f"First bad commit {ids[CULPRIT][:12]}")


async def test_quitting_leaves_no_process_or_scratch_tree(project, tmp_path, monkeypatch):
    regression(project)
    scratch = scratch_in(tmp_path / "scratch", monkeypatch)
    settings.put(project.engine().store, "bisect.command", shlex.join(gated(tmp_path / "gate")))
    async with workbench(project) as ui:
        await ui.press("3", "enter")
        await ui.until(lambda: any(f"working on {number}" in ui.text() for number in range(3, 20)))
    assert not list(scratch.iterdir())
    wait_for(lambda: not processes_with(tmp_path))


async def test_b_on_a_verified_finding_bisects_with_its_test(project, tmp_path, monkeypatch):
    if problem := bubblewrap.isolation_problem():
        pytest.skip(problem)
    monkeypatch.setenv("PATH", str(plain_python(tmp_path / "python")), prepend=":")
    base = project.commit({"shop.py": "def price():\n    return 1\n"})
    culprit = project.commit({"shop.py": "def price():\n    return 2\n"})
    project.commit({"notes": "later"})
    (finding,) = project.raise_findings(claim("shop.py", 2), base=base)
    (test := tmp_path / "test_price.py").write_text("import shop\n\ndef test_price():\n    assert shop.price() == 1\n")
    assert (await verifying.verify(project.engine(), finding, test=test)).status == "verified_defect"
    async with workbench(project, spec=ChangeSpec(base=base)) as ui:
        await ui.until("It breaks")
        await ui.press("b")
        await ui.until(f"First bad commit {culprit[:12]}", timeout=90)
        await ui.until("assert 2 == 1")


def test_the_last_open_commit_stays_in_sight_on_a_narrow_screen():
    assert scaled("g" * 300 + "o" + "b" * 211, 10) == "gggggobbbb"


async def test_the_shown_bisect_can_be_pruned(project):
    regression(project)
    async with workbench(project) as ui:
        await ui.press("3", "enter")
        await ui.until("Give a command")
        await ui.press(*"true", "enter")
        await ui.until("BAD (HEAD) passes")
        await asyncio.to_thread(project.run, "prune", "--older-than", 0, "--bisects")
        await ui.until("No bisect has run here")
        await asyncio.to_thread(bisect, project, CHECK)
        await ui.until("First bad commit")
