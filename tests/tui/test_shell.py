import gc
import os
from pathlib import Path

import pytest
from rich.color import ColorSystem
from textual import events
from textual.strip import Strip

from cervello_tui.tui.actions import EVERYWHERE, TABS, tab_class, unknown_ids
from cervello_tui.tui.escape_key import PromptParser
from cervello_tui.tui.palette import DARK, LIGHT
from cervello_tui.tui.triage.tools import editor_command
from tests.support.workbench import workbench


async def test_every_action_has_a_handler_and_keys_of_its_own(change):
    async with workbench(change) as ui:
        for id in TABS:
            tab = await ui.app.show_tab(id)
            assert all(callable(tab.handler(action.id)) for action in tab.ACTIONS)
            keys = [key for action in ui.app.actions for key in action.keys.split()]
            assert len(keys) == len(set(keys))
    every = {action._replace(hint="") for id in TABS for action in (*tab_class(id).ACTIONS, *EVERYWHERE)}
    assert len({action.id for action in every}) == len(every)


async def test_keys_can_be_remapped_and_the_palette_runs_any_action(change, user_config):
    user_config.write_text('[keys]\nlabel_real = "f, Ctrl-Y"\n')
    async with workbench(change) as ui:
        await ui.press("r", "f", "ctrl+y", "ctrl+p", *"label false", "enter")
    assert change.verdicts() == {"alpha": "real", "beta": "real", "gamma": "false_positive"}
    assert unknown_ids(["label_real", "quit", "lable_real"]) == ["lable_real"]


async def test_a_bug_in_an_action_is_shown_and_ends_nothing(change, monkeypatch):
    async with workbench(change) as ui:
        monkeypatch.setattr(ui.app.triage, "action_zoom", lambda: {}["boom"])
        await ui.press(ui.app.key_of("zoom"))
        ui.expected_failures = ["Unexpected KeyError: 'boom'"]
        assert "Unexpected KeyError" in ui.text()
        await ui.press("r")
    assert change.verdicts()["alpha"] == "real"


async def test_what_comes_due_during_shutdown_is_not_called(change):
    called = []
    async with workbench(change) as ui:
        await ui.app.attempt(called.append, "open")
        close = ui.app._close_all

        async def close_then_call():
            await close()
            await ui.app.attempt(called.append, "closing")

        ui.app._close_all = close_then_call
    assert called == ["open"]


async def test_the_header_never_cuts_a_count(change):
    async with workbench(change, (80, 24)) as ui:
        for width in range(50, 81):
            header = ui.app.header.draw(width, 1)[0].text
            assert header.endswith(" +4 −2 ") or not set(header) & set("+−")
        assert header.endswith("uncommitted changes  +4 −2 ")


async def test_coming_back_after_an_edit_says_that_the_diff_is_old(change):
    async with workbench(change) as ui:
        change.write({"b.py": "first = 1\nsecond = 3\n"})
        ui.app.post_message(events.AppFocus())
        await ui.until("files changed (ctrl+r)")
        await ui.press("ctrl+r")
        assert "files changed" not in ui.text()


async def test_with_no_change_the_backlog_is_offered(change):
    change.commit()
    async with workbench(change) as ui:
        assert "Other changes have 3 unlabelled findings. Press a" in ui.text()
        await ui.press("a", "r", "r", "r", "escape", "a")
        assert "No stored finding is waiting for a label. For more, pick a model (o)" in ui.text()


async def test_drawn_lines_leave_no_garbage_for_the_collector(project):
    project.write({"a.txt": "".join(f"line {number}\n" for number in range(3000))})
    async with workbench(project) as ui:
        gc.collect()
        gc.set_debug(gc.DEBUG_SAVEALL)
        try:
            for _ in range(20):
                await ui.press("ctrl+d")
                ui.text()
            gc.collect()
            assert sum(isinstance(dropped, Strip) for dropped in gc.garbage) < 50
        finally:
            gc.set_debug(0)
            gc.garbage.clear()


async def test_themes(change):
    async with workbench(change) as ui:
        assert ui.style_of("value_9").bgcolor == DARK.page.bgcolor
        await ui.press("ctrl+t")
        assert ui.style_of("value_9").bgcolor == LIGHT.page.bgcolor
        assert ui.style_of("Scenario").color == LIGHT.accent.color


async def test_with_256_colours_added_and_removed_lines_keep_their_backgrounds(change, monkeypatch):
    monkeypatch.delenv("COLORTERM")
    monkeypatch.setenv("TERM", "xterm-256color")
    async with workbench(change) as ui:
        papers = [ui.style_of(text).bgcolor for text in ("value_9", "value_10 = 10", "value_10 = 'ten'")]
        assert [paper.downgrade(ColorSystem.EIGHT_BIT).number for paper in papers] == [233, 52, 22]


async def test_no_color_leaves_no_colour_and_still_shows_the_selection(change, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench(change) as ui:
        assert ui.style_of("▌").reverse
        await ui.press("F")
        styles = [segment.style for strip in ui.strips() for segment in strip if segment.style]
        assert all(colour is None or colour.is_default for style in styles for colour in (style.color, style.bgcolor))


async def test_at_80_by_24_the_panes_stack(change):
    async with workbench(change, (80, 24)) as ui:
        text = ui.text()
        assert text.index("value_10 = 'ten'") < text.index("Findings") < text.index("Why alpha fails")


@pytest.mark.parametrize(
    ("editor", "expected"),
    [
        ("vim", ["vim", "+7", "/a b.py"]),
        ("code --wait", ["code", "--wait", "--goto", "/a b.py:7"]),
        ("hx", ["hx", "/a b.py:7"]),
    ],
)
def test_editor_commands(editor, expected):
    assert editor_command(editor, Path("/a b.py"), 7) == expected


@pytest.mark.parametrize(("rest", "keys"), [("", ["escape"]), ("[A", ["up"])])
def test_escape_is_a_key_of_its_own_unless_a_sequence_follows_at_once(rest, keys):
    parser = PromptParser()
    parser.descriptor, writing = os.pipe()
    os.write(writing, rest.encode())
    read = [*parser.feed("\x1b"), *(parser.feed(rest) if rest else ()), *parser.tick()]
    os.close(writing), os.close(parser.descriptor)
    assert [event.key for event in read] == keys
