import threading

import pytest
from rich.color import ColorSystem

from benchmarks.stats import fill
from cervello_tui.domain.label import Label
from cervello_tui.engine import label_files, labelling, metrics
from cervello_tui.store import labels
from cervello_tui.tui.metrics.drawing import Sheet, padded
from cervello_tui.tui.metrics.heat_map import draw_agreement
from cervello_tui.tui.metrics.scores import draw_reviewers
from cervello_tui.tui.metrics.view import View
from cervello_tui.tui.palette import DARK, LIGHT
from tests.support.label_lines import LABELER, jsonl, line, model, report_of
from tests.support.project import OWNER, claim
from tests.support.workbench import workbench


@pytest.fixture
def raised(project):
    """Three findings, which the pre-labeler calls false. The owner has called the first two real."""
    project.commit({"pay.txt": "one\n"})
    project.write({"pay.txt": "one\ntwo\nthree\nfour\n"})
    found = project.raise_findings(*(claim("pay.txt", n, f"Fault on line {n}") for n in (2, 3, 4)))
    found.sort(key=lambda finding: finding.location)
    engine = project.engine()
    for finding in found:
        labels.add_label(engine.store, finding.alarm, Label(LABELER, "model", "false_positive", reason="It is guarded"))
    for finding in found[:2]:
        labelling.label(engine, finding, "real")
    return found


async def settled(ui, *keys):
    await ui.press(*keys)
    await ui.until(lambda: not ui.app.tabs["metrics"].counting)
    return ui.text()


async def test_it_follows_labels_from_here_and_from_other_processes(project, raised):
    async with workbench(project) as ui:
        text = await settled(ui, "2")
        assert all(part in text for part in ("100% (34–100%)", "own yardstick", "2 labels not exported"))
        assert "67% (20–94%)" in await settled(ui, "1", "f", "2")
        labelling.label(project.engine(), raised[0], "false_positive")
        await ui.until("33% (6–80%)")
        await ui.press("E")
        await ui.until(lambda: "not exported" not in ui.text())
        assert (project.root / f"labels/{OWNER}.jsonl").exists()


async def test_it_counts_off_the_interfaces_thread_and_only_while_visible(project, raised, monkeypatch):
    threads, of_history = [], metrics.of_history
    monkeypatch.setattr(metrics, "of_history", lambda e: threads.append(threading.current_thread()) or of_history(e))
    async with workbench(project) as ui:
        await settled(ui, "2", "j", "tab")
        await settled(ui, "1", "f", "z", "r")
        assert len(threads) == 1
        await settled(ui, "2")
        assert len(threads) == 2
        assert threading.current_thread() not in threads


async def test_a_cell_opens_its_findings_and_reveals_only_those(project, raised):
    async with workbench(project) as ui:
        await settled(ui, "2")
        assert "no findings" in await settled(ui, "h", "enter")
        await ui.press("l", "enter")
        await ui.until("It is guarded")
        assert "You: real · model: false positive" in ui.text()
        assert [one.id for one in ui.app.triage.worklist.rows] == [one.id for one in raised[:2]]
    assert [labelling.refreshed(project.engine(), one).shown for one in raised] == [(LABELER,), (LABELER,), ()]


async def test_scope_and_clicks_and_names_that_look_like_markup(project, raised, tmp_path):
    (file := tmp_path / "labels.jsonl").write_text(jsonl(line("false_positive", reviewer="[/b]\x1b[2J")))
    label_files.import_labels(project.engine(), [file])
    async with workbench(project) as ui:
        rows = (await settled(ui, "2")).split("\n")
        row = next(number for number, text in enumerate(rows) if "[/b]␛[2J" in text)
        await ui.pilot.click(offset=(5, row))
        await ui.until("By category  [/b]")
        assert "[/b]" not in await settled(ui, "s")


async def test_every_pane_draws_at_every_size_and_without_colour(project, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    project.commit({"a.txt": "a\n"})
    fill(project.engine().store, 300, 10)
    async with workbench(project, (80, 24)) as ui:
        assert "Kappa" in await settled(ui, "2")
        assert "By severity" in await settled(ui, "b")
        assert "░" in await settled(ui, "tab")
        assert "(self) · assisted labels" in await settled(ui, "]", "p")
        assert "cannot be its own yardstick" in await settled(ui, "i")
        await ui.press("escape")
        board = ui.app.tabs["metrics"].board
        for _ in range(4):
            await settled(ui, "tab")
            for width, height in ((1, 1), (20, 5), (60, 12), (110, 32), (150, 38), (300, 90)):
                assert [strip.cell_length for strip in board.draw(width, height)] == [width] * height


@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
def test_in_256_colours_cells_keep_their_hue_and_zeros_show(palette):
    pairs = [("real", "real")] * 2 + [("real", "false_positive")] * 3 + [("false_positive", "false_positive")] * 17
    view = View(report_of(*(line(said, model(answer)) for said, answer in pairs)))

    def colours(draw, text):
        sheet = Sheet(160, 20, palette, palette.page, focused=True, true_colour=False)
        draw(sheet, view)
        style = next(part.style for strip in sheet.finished() for part in strip if part.text.strip() == text)
        return [colour.downgrade(ColorSystem.EIGHT_BIT).get_truecolor() for colour in (style.color, style.bgcolor)]

    agreed, differed = (colours(draw_agreement, text)[1] for text in ("2", "3"))
    assert (agreed.green > agreed.red, differed.red > differed.green) == (True, True)
    ink, paper = colours(draw_reviewers, "0")
    assert abs(sum(ink) - sum(paper)) > 180


def test_long_names_keep_the_model_and_the_strategy():
    assert padded("anthropic:claude-haiku-5-5+context-v1", 22) == "…haiku-5-5+context-v1 "
    assert padded("ollama:tiny", 12) == "ollama:tiny "


async def test_a_repeated_key_exports_once(project, raised, monkeypatch):
    started, go_on, export = [], threading.Event(), label_files.export
    monkeypatch.setattr(label_files, "export", lambda engine: (started.append(1), go_on.wait(30), export(engine))[-1])
    async with workbench(project) as ui:
        await ui.press("2", "E", "E", "E")
        go_on.set()
        await ui.until("Wrote 3 findings")
    assert len(started) == 1
