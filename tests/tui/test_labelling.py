from cervello_tui.engine import labelling
from tests.support.project import claim
from tests.support.workbench import workbench


def selected(ui):
    return ui.app.triage.worklist.selected.title


async def test_keys_typed_ahead_land_on_their_findings_and_outlast_a_restart(change):
    async with workbench(change) as ui:
        assert "Why alpha fails" in ui.text() and "Mend alpha" in ui.text()
        await ui.press("r", "c", *"ruff[/b]x", "backspace", "enter", "f")
        assert selected(ui) == "gamma"
        assert "2/3 labelled │ precision 50% (9–91%) 1/2" in ui.text()
    assert change.verdicts() == {"alpha": "real", "beta": "false_positive", "gamma": None}
    assert change.stored()["beta"].note == "ruff[/b]"
    async with workbench(change) as ui:
        assert selected(ui) == "gamma"
        await ui.press("u")
    async with workbench(change) as ui:
        assert ui.app.triage.worklist.selected is None and "value_7 = 7" in ui.text()
        await ui.press("r")
        assert "No finding is selected" in ui.text()


async def test_undo_walks_back_through_every_kind_of_decision(change):
    async with workbench(change) as ui:
        await ui.press("r", "K", "f", "d", "m", *"security: a hole", "enter", "M")
        hole = change.stored()["a hole"]
        assert (hole.category, hole.label, hole.location.path) == ("security", "real", "b.py")
        assert change.stored()["beta"].lifecycle == "dismissed" and "1 hidden" in ui.text()
        assert labelling.is_read(change.engine(), change.capture())
        await ui.press("z", "z", "z", "z")
        assert change.verdicts() == {"alpha": "real", "beta": None, "gamma": None, "a hole": None}
        assert change.stored()["beta"].lifecycle == "open" and selected(ui) == "alpha"
        assert not labelling.is_read(change.engine(), change.capture())
        assert "a hole" not in ui.text()
        await ui.press("z", "z")
        assert change.verdicts()["alpha"] is None and "nothing to undo" in ui.text()


async def test_a_prelabel_is_revealed_only_after_the_decision(prelabelled):
    async with workbench(prelabelled) as ui:
        await ui.press("enter")
        assert "reason about" not in ui.text()
        await ui.press("escape")
        assert "◆" in ui.text() and "reason about" not in ui.text() and "◆✗" not in ui.text()
        await ui.press("r")
        assert "✓ real  alpha\n ◆ ollama:judge said false positive: reason about alpha" in ui.text()
        assert "reason about beta" not in ui.text()
        await ui.press("z", "f", "p")
        assert "reason about beta" in ui.text()
        await ui.press("p", "f", "r")
    owners = {
        title: [label.blind for label in finding.labels if label.kind == "owner" and label.label]
        for title, finding in prelabelled.stored().items()
    }
    assert owners == {"alpha": [True, False], "beta": [False], "gamma": [True]}


async def test_filters_narrow_the_list_but_not_the_precision(change):
    async with workbench(change) as ui:
        await ui.press("f", "F", *"severity crit", "enter")
        assert [finding.title for finding in ui.app.triage.worklist.rows] == ["gamma"]
        await ui.press("r")
        assert "1/1 labelled │ precision 50%" in ui.text()
        await ui.press("escape", "F", *"file a.py", "enter", "F", *"unlabelled", "enter")
        assert [finding.title for finding in ui.app.triage.worklist.rows] == ["beta"]


async def test_other_processes_show_up_and_move_nothing(change):
    async with workbench(change) as ui:
        await ui.press("J", "j", "j")
        place = ui.app.triage.diff.top, ui.app.triage.diff.cursor
        change.raise_findings(claim("a.py", 9, "newcomer"), reviewer="other")
        labelling.mark(change.engine(), change.found[2], "confirm", by="agent:helper")
        await ui.until("newcomer")
        await ui.until("agent:helper confirmed: gamma")
        assert selected(ui) == "beta"
        assert (ui.app.triage.diff.top, ui.app.triage.diff.cursor) == place


async def test_the_first_finding_to_arrive_is_selected(project):
    project.write({"a.py": "def f():\n    return undefined_name\n"})
    async with workbench(project) as ui:
        await ui.until("0/1 labelled")
        assert selected(ui) == "Undefined name `undefined_name`"
        assert "Evidence: check" in ui.text() and "No model is chosen" in ui.text()


async def test_the_queue_and_the_picker_cross_changes(project):
    project.commit({"base.txt": "x\n"})
    for name in ("older", "newer"):
        project.commit({f"{name}.txt": f"text of {name}\n"}, message=f"Add {name}")
        project.raise_findings(claim(f"{name}.txt", 1, f"in {name}"), commit="HEAD")
    async with workbench(project) as ui:
        assert "There is no change here" in ui.text()
        await ui.press("a")
        assert "text of newer" in ui.text()
        await ui.press("r")
        assert "text of older" in ui.text() and "text of newer" not in ui.text()
        await ui.press("f", "escape", "A")
        assert "0 of 1 unlabelled" in ui.text()
        await ui.press(*"newer", "enter")
        assert "text of newer" in ui.text()
        await ui.press("escape", "a")
        assert "There is no change here" in ui.text() and "No stored finding is waiting" in ui.text()
    assert project.verdicts() == {"in older": "false_positive", "in newer": "real"}


async def test_reviewing_again_after_an_edit_keeps_labels_and_the_selection(change):
    async with workbench(change) as ui:
        await ui.press("r")
        change.write({"a.py": "inserted = 0\n" + (change.root / "a.py").read_text()})
        await ui.press("ctrl+r")
        rows = [(row.title, row.location.start_line, row.label) for row in ui.app.triage.worklist.rows]
        assert rows == [("alpha", 11, "real"), ("beta", 81, None), ("gamma", 2, None)]
        assert selected(ui) == "beta"


async def test_copy_gives_an_agent_the_finding_and_its_code_but_no_prelabel(prelabelled):
    async with workbench(prelabelled) as ui:
        await ui.press("y")
        copied = ui.app.clipboard
    assert "a.py:10" in copied and "Why alpha fails" in copied and "10 + value_10 = 'ten'" in copied
    assert "reason about" not in copied


async def test_a_teammate_s_sight_of_a_prelabel_does_not_unblind_this_owner(prelabelled):
    prelabelled.git("config", "user.email", "other@example.com")
    labelling.label(prelabelled.engine(), prelabelled.found[0], "unsure", reveal_after=True)
    prelabelled.git("config", "--unset", "user.email")
    async with workbench(prelabelled) as ui:
        await ui.press("K")
        assert "unsure, by other@example.com" in ui.text() and "reason about" not in ui.text()
        await ui.press("r")
    assert prelabelled.stored()["alpha"].labels[-1].blind


def test_a_second_thought_is_not_blind_once_the_pair_is_in_the_agreement_table(prelabelled):
    first = labelling.label(prelabelled.engine(), prelabelled.found[0], "real")
    second = labelling.label(prelabelled.engine(), first, "false_positive")
    assert [label.blind for label in second.labels if label.kind == "owner"] == [True, False]


async def test_the_last_label_can_get_a_note_and_says_when_it_is_changed(change):
    async with workbench(change) as ui:
        await ui.press("f", ";", *"why", "enter", "r", "r", "f")
        assert "false positive (was real, all labelled)  gamma" in ui.text()
    assert change.stored()["alpha"].note == "why"


async def test_undo_first_shows_a_finding_that_is_no_longer_listed(change):
    async with workbench(change) as ui:
        await ui.press("r")
        change.write({"a.py": (change.root / "a.py").read_text().replace("'ten'", "'mended'")})
        await ui.press("ctrl+r", "z")
        assert change.verdicts()["alpha"] == "real" and selected(ui) == "alpha"
        await ui.press("z")
        assert change.verdicts()["alpha"] is None


async def test_no_label_lands_on_the_neighbour_of_a_finding_that_has_gone(change):
    async with workbench(change) as ui:
        await ui.press("J")
        change.write({"a.py": (change.root / "a.py").read_text().replace("'eighty'", "8")})
        await ui.press("ctrl+r")
        assert "No longer on this change: beta" in ui.text()
        assert (selected(ui), str(ui.app.triage.diff.location)) == ("gamma", "b.py:2")

        change.raise_findings(claim("a.py", 9, "newcomer"))
        await ui.until("No longer on this change: gamma")
        await ui.press("r")
        assert "No finding is selected" in ui.text()
    assert not any(change.verdicts().values())


async def test_an_unlabelled_finding_s_sign_shows_over_a_labelled_one_s(change):
    change.raise_findings(claim("a.py", 10, "twin"), reviewer="other")
    async with workbench(change) as ui:
        signs = []
        for _ in range(2):
            await ui.press("r", "g")
            signs.append(next(row[0] for row in ui.text().split("\n") if "'ten'" in row))
        assert signs == ["●", "✓"]
