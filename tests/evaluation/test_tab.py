import asyncio
import sys
import threading
from unittest.mock import ANY

import pytest

from cervello_tui.engine.evaluation import evaluating
from cervello_tui.engine.evaluation.planning import Plan, Selection
from cervello_tui.evaluation import corpus as corpora
from cervello_tui.evaluation import layout
from tests.support.cases import SECRET_TRUTH, at
from tests.support.workbench import workbench


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
async def test_enter_opens_a_runs_diff_with_its_marks(project, corpus, model_server, size):
    project.commit({"a.py": "x = 1\n"})
    model_server.answer = {"findings": [at(9), at(21, title="Noise with [/b] items[i]")]}
    await evaluating.run(project.engine(), Plan(Selection(str(corpus)), ["ollama:tiny", "none"]))
    async with workbench(project, size) as ui:
        await ui.press("4")
        await ui.until("3 runs of ollama:tiny context")
        assert all(text in ui.text() for text in ("by chance", "17%", "33%", "static checks"))
        await ui.press("j", "enter")
        await ui.until("first · ollama:tiny context")
        for sign, line, caption in (("✓", 9, "hit"), ("○", 29, "missed"), ("✗", 21, "noise")):
            rows = ui.text().split("\n")
            assert any(row.startswith(sign) and f" {line} + " in row for row in rows), ui.text()
            assert any(row.startswith(f"┗━ {sign} {caption}") for row in rows)
            await ui.press("J")
        assert "[/b] items[i]" in ui.text()
        await ui.press("tab")
        await ui.until("first · static checks")
        assert f"{SECRET_TRUTH} at 9" in ui.text()
        await ui.press("escape")
        await ui.until("3 runs of static checks")
        await ui.press("i")
        await ui.until("False positives per case")


async def test_an_evaluation_starts_from_the_empty_tab_and_a_later_one_takes_its_place(project, corpus, monkeypatch):
    project.commit({"a.py": "x = 1\n"})
    monkeypatch.setattr(corpora, "built_in", lambda: corpus)
    async with workbench(project) as ui:
        await ui.press("4")
        await ui.until("No evaluation has been run")
        await ui.press("enter", "j", "tab", "i", "R", "enter")
        await ui.until("3 runs of static checks")
        await evaluating.run(project.engine(), Plan(Selection(cases=["first"])))
        await ui.until("1 run of static checks")
        await ui.press("A", "down", "enter")
        await ui.until("3 runs of static checks")


async def test_a_failure_to_load_the_evaluation_is_a_message(project, monkeypatch):
    project.commit({"a.py": "x = 1\n"})
    monkeypatch.delattr("cervello_tui.engine.evaluation.evaluating")
    monkeypatch.setitem(sys.modules, "cervello_tui.engine.evaluation.evaluating", None)
    async with workbench(project) as ui:
        await ui.press("4", "R", "enter")
        await ui.until("ModuleNotFoundError")
        ui.expected_failures = [ANY]
        await ui.press("R")
        await ui.until("The static checks (free)")


async def test_an_evaluation_started_right_after_a_stop_waits_for_it(project, corpus, monkeypatch):
    project.commit({"a.py": "x = 1\n"})
    laying_out, go_on, apply = threading.Event(), threading.Event(), layout.apply
    monkeypatch.setattr(corpora, "built_in", lambda: corpus)
    monkeypatch.setattr(layout, "apply", lambda *given: (laying_out.set(), go_on.wait(30), apply(*given)))
    async with workbench(project) as ui:
        await ui.press("4", "R", "enter")
        await ui.until(laying_out.is_set)
        await ui.press("R", "R", "enter")
        await ui.app.background.wait(lambda: asyncio.sleep(0))
        go_on.set()
        await ui.until("The evaluation has ended")
        await ui.until(lambda: "spent" not in ui.text())
