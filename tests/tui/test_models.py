import pytest

from cervello_tui.domain.label import Label
from cervello_tui.store import labels
from tests.support.model_server import finding
from tests.support.project import claim
from tests.support.workbench import workbench


def prelabels(project):
    return {title for title, stored in project.stored().items() if stored.prelabels}


async def test_the_picker_sets_both_roles_and_remembers(change, model_server):
    async with workbench(change) as ui:
        assert "no model (o)" in ui.text() and not model_server.calls
        await ui.press("o", *"ollama", "enter")
        assert "the same as the reviewer" in ui.text()
        await ui.press(*"ollama", "enter")
        await ui.until(lambda: "It breaks" in prelabels(change) and "1/5" in ui.text() and "◆ ready" in ui.text())
    calls = len(model_server.calls)
    async with workbench(change) as ui:
        assert "no model" not in ui.text() and "◆ ready" in ui.text()
    assert len(model_server.calls) == calls


async def test_the_first_finding_of_a_review_that_was_asked_for_is_selected(project, model_server):
    project.write({"a.go": "package a\n"})
    async with workbench(project) as ui:
        await ui.press("o", *"ollama", "enter", "enter")
        await ui.until("It breaks")
        await ui.press("f")
    assert project.verdicts() == {"It breaks": "false_positive"}


async def test_a_configured_remote_model_waits_for_a_yes(change, model_server, user_config):
    user_config.write_text('model = "anthropic"\n')
    model_server.answer = {"findings": [finding("b.py", 1, "first = 1", title="from the model")]}
    async with workbench(change) as ui:
        assert "Nothing is sent until you agree" in ui.text()
        await ui.press("y", "o")
        assert "b.py" in ui.text() and "about $0." in ui.text() and not model_server.calls
        await ui.press("y")
        await ui.until("from the model")
        await ui.until(lambda: "$0.00 of" not in ui.text())
        await ui.press("J", "J", "i")
        assert "System prompt" in ui.text()


@pytest.mark.parametrize("fault", ["rubbish", "unauthorized"])
async def test_a_failed_review_never_looks_clean(project, model_server, fault):
    project.write({"a.go": "package a\n"})
    model_server.answer = fault
    async with workbench(project, model="anthropic") as ui:
        assert "review failed" in ui.text() and "The review did not finish" in ui.text()
        await ui.press("!")
        assert "a.go" in ui.text()


async def test_files_that_no_reviewer_reads_are_named(project):
    project.write({"a.go": "package a\n", ".env": "A=1\n"})
    async with workbench(project) as ui:
        assert "2 files unread" in ui.text()
        await ui.press("!")
        assert "No reviewer could read" in ui.text() and ".env  a file that usually holds secrets" in ui.text()


async def test_the_prelabeler_stays_just_ahead_and_can_be_paused(project, model_server):
    project.write({"a.txt": "".join(f"line {number}\n" for number in range(1, 41))})
    project.raise_findings(*(claim("a.txt", line, f"at {line}") for line in range(1, 41)))
    async with workbench(project, labeler="anthropic") as ui:
        await ui.until("◆ ready")
        assert prelabels(project) == {f"at {line}" for line in range(1, 21)}
        await ui.press("P", *"r" * 22)
        assert "◆ paused" in ui.text() and len(model_server.calls) == 20
        await ui.press("P")
        await ui.until(lambda: len(prelabels(project)) == 40)
    assert len(model_server.calls) == 40


async def test_a_failing_or_hanging_prelabeler_does_not_stop_the_keys(change, model_server):
    model_server.answer = "unauthorized"
    async with workbench(change, labeler="anthropic") as ui:
        await ui.until("The pre-labeler stopped")
        model_server.answer = "hang"
        await ui.press("P", "r", "f")
        assert "2/3 labelled" in ui.text() and "pre-labelling…" in ui.text()


async def test_the_worker_s_death_is_named_and_labelling_goes_on(change):
    async with workbench(change) as ui:
        ui.app.triage.crew.worker._process.kill()
        await ui.press("ctrl+r")
        await ui.until("The background process has ended")
        await ui.press("r")
    assert change.verdicts()["alpha"] == "real"


async def test_a_module_in_the_repository_is_never_imported(change, monkeypatch):
    change.write({"asyncio.py": "open('ran', 'w')\n", "peewee.py": "open('ran', 'w')\n"})
    monkeypatch.chdir(change.root)
    async with workbench(change) as ui:
        assert "did not finish" not in ui.text() and not (change.root / "ran").exists()


async def test_verifying_with_a_test_of_one_s_own(project, needs):
    needs("bwrap")
    project.commit({"calc.py": "def double(x):\n    return x * 2\n"})
    project.write({"calc.py": "def double(x):\n    return x * 3\n"})
    project.raise_findings(claim("calc.py", 2, "triples"))
    test = project.root.parent / "test_double.py"
    test.write_text("from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n")
    async with workbench(project) as ui:
        await ui.press("v", *"../test_double.py", "enter")
        await ui.until("verified triples")
        assert "Evidence: test" in ui.text()


async def test_findings_that_were_labelled_first_get_their_prelabels_at_the_next_launch(change, model_server):
    async with workbench(change) as ui:
        await ui.press("r", "f")
    labels.add_label(change.engine().store, change.found[2].alarm, Label("teammate@example.com", "owner", "real"))
    async with workbench(change, labeler="ollama:tiny") as ui:
        await ui.until("◆ ready")
    assert prelabels(change) == {"alpha", "beta"}
