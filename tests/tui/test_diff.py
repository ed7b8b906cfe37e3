import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.domain.change import FileChange
from cervello_tui.syntax.highlight import highlighter
from cervello_tui.syntax.sections import SECTION_LINES, section_around
from cervello_tui.tui.diff.colours import Colours
from cervello_tui.tui.diff.layout import FileLayout
from cervello_tui.tui.palette import DARK
from cervello_tui.tui.triage.actions import TRIAGE_ACTIONS
from tests.support import awkward_repo
from tests.support.project import Project, claim
from tests.support.workbench import workbench


def cursor(ui):
    return str(ui.app.triage.diff.location)


async def test_moving_through_hunks_files_and_matches(change):
    async with workbench(change) as ui:
        visited = []
        for keys in (
            ["j"],
            ["]"],
            ["]"],
            ["["],
            ["G"],
            ["{"],
            ["{"],
            ["}"],
            ["g", "]"],
            ["/", *"EIGHTY".lower(), "enter"],
        ):
            await ui.press(*keys)
            visited.append(cursor(ui))
        assert visited == [
            f"{name}.py:{line}" for name, line in zip("aababbabaa", (11, 80, 1, 80, 2, 1, 10, 1, 10, 80), strict=True)
        ]
        assert ui.style_of("eighty").bgcolor == DARK.match.bgcolor
        await ui.press("/", *"EIGHTY", "enter")
        assert "No line of the diff matches" in ui.text()
        await ui.press("/", *"= 8", "enter", "n", "N", "N")
        assert cursor(ui) == "a.py:80"


async def test_both_line_numbers_changed_words_and_side_by_side(change):
    async with workbench(change) as ui:
        assert " 10     - value_10 = 10" in ui.text() and "●     10 + value_10 = 'ten'" in ui.text()
        assert ui.style_of("'ten'").bgcolor == DARK.added_word.bgcolor
        assert ui.style_of("value_10 = 'ten'").bgcolor == DARK.added.bgcolor
        await ui.press("s")
        assert any("- value_10 = 10" in row and "+ value_10 = 'ten'" in row for row in ui.text().split("\n"))
        assert cursor(ui) == "a.py:10"


async def test_context_on_demand_and_for_a_finding_outside_the_hunks(change):
    change.raise_findings(claim("a.py", 50, "far away"), reviewer="other")
    async with workbench(change) as ui:
        assert "value_50 " not in ui.text() and "value_5 " not in ui.text()
        await ui.press("k", "k", "x")
        assert "value_5 " in ui.text()
        await ui.press("J")
        assert "value_50 = 50" in ui.text() and "value_40 " not in ui.text()
        await ui.press("+", "+", "k", "k")
        assert "value_40 " in ui.text()


async def test_long_lines_wrap_or_scroll(project):
    project.write({"a.txt": "start " + "漢字" * 40 + " finish\n"})
    async with workbench(project, (80, 24)) as ui:
        assert "›" in ui.text() and "finish" not in ui.text()
        await ui.press("w")
        assert "finish" in ui.text() and ui.text().count("漢") == 40
        await ui.press("w", "l", "l", "l", "l")
        assert "finish" in ui.text() and "start" not in ui.text()


async def test_search_scrolls_sideways_to_its_match(project):
    project.write({"a.txt": "x" * 300 + "needle\n"})
    async with workbench(project) as ui:
        await ui.press("/", *"needle", "enter")
        assert "xneedle" in ui.text()


@pytest.mark.parametrize(("path", "opening", "closing"), [("a.py", 'x = """', '"""'), ("a.lua", "x = [[", "]]")])
async def test_colour_is_right_far_inside_a_multi_line_string(project, path, opening, closing):
    filler = "text\n" * 40
    project.commit({path: f"{opening}\n{filler}{filler}{closing}\n"})
    project.write({path: f"{opening}\n{filler}while inside\n{filler}{closing}\nwhile 1: pass\n"})
    async with workbench(project) as ui:
        await ui.until(lambda: ui.style_of("while 1").color == DARK.purple.color)
        assert ui.style_of("while inside").color == DARK.cyan.color


@pytest.mark.parametrize("lines", [1, 3000])
def test_spans_count_characters_not_bytes(lines):
    read = highlighter("a.py", ['é = "漢" if MAX else x'] * lines)
    expected = {(2, 3, "operator"), (4, 7, "string"), (8, 10, "keyword"), (11, 14, "constant"), (15, 19, "keyword")}
    spans = read.spans(range(lines))
    assert all(set(spans[line]) - {(11, 14, "type")} == expected for line in range(lines))


def test_a_very_long_file_read_in_sections_is_coloured_as_if_read_whole():
    method = [
        "    @cache",
        "    def f(self):",
        '        """Say',
        "",
        "class of while",
        '        """',
        "        return 1",
    ]
    lines = ["class A:", *method * 3000]
    whole = highlighter("a.py", lines).spans(range(len(lines)))
    for first in range(0, len(lines), SECTION_LINES):
        section = section_around(lines, first)
        assert len(section) < 2 * SECTION_LINES
        alone = highlighter("a.py", lines[section.start : section.stop]).spans(range(len(section)))
        for line in range(first, min(len(lines), first + SECTION_LINES)):
            assert alone.get(line - section.start) == whole.get(line)


async def test_a_screen_of_many_small_files_is_coloured_and_then_rests(project):
    names = [f"{number:02}.lua" for number in range(40)]
    project.commit(dict.fromkeys(names, "while 0 do end\n"))
    project.write(dict.fromkeys(names, "while 1 do end\n"))
    async with workbench(project, (160, 120)) as ui:

        def coloured():
            words = [segment for strip in ui.strips() for segment in strip if segment.text.startswith("while")]
            return len(words) > 50 and all(word.style.color == DARK.purple.color for word in words)

        await ui.until(coloured)


def test_a_slow_file_that_was_only_passed_is_never_read(project):
    project.write({f"{number}.lua": "while 1 do end\n" for number in range(10)})
    layouts, asked = [FileLayout(file, 3, (), False) for file in project.capture().files], []
    colours = Colours(lambda read, fill: asked.append((read, fill)))
    assert not any(colours.of(layout, 0, DARK) for layout in layouts)
    for read, fill in asked:
        read(), fill()
        colours.of(layouts[-1], 0, DARK)
    assert len(asked) == 3 and colours.of(layouts[-1], 0, DARK)


async def test_the_mouse_selects_and_opens_gaps(change):
    async with workbench(change) as ui:
        await ui.pilot.click("#findings", offset=(10, 3))
        await ui.until(lambda: cursor(ui) == "b.py:2")
        await ui.press("g")
        gap = next(number for number, row in enumerate(ui.text().split("\n")) if "⋯ 6 lines" in row)
        await ui.pilot.click(offset=(10, gap))
        await ui.until("value_1 = 1")


async def test_markup_and_escapes_stay_text(project):
    nasty = "[bold]x[/unopened] \x1b[31m\x1b]0;t\x07\u202e"
    name = "[b]\x1b[2J.txt"
    project.commit({name: f"{nasty}\n"}, message=nasty)
    project.raise_findings(claim(name, 1, nasty, explanation=nasty), reviewer=nasty, commit="HEAD")
    async with workbench(project) as ui:
        for keys in (["a"], ["t"], ["enter"], ["escape", "c"], ["escape", "F"], ["escape", "A"], ["escape", "r"]):
            await ui.press(*keys)
            assert "[bold]x[/unopened]" in ui.text()
            assert not set(ui.text()) & set("\x1b\x07\u202e")


async def test_any_keys_at_any_size_on_the_awkward_repository(tmp_path):
    project = Project(Path(awkward_repo.build(tmp_path / "awkward")["repo"]))
    places = [(file.path, file.diff.last_line) for file in project.capture().included]
    project.raise_findings(*(claim(path, 1, f"in {path}", end=last) for path, last in places))
    skipped = {"edit", "pick_models", "review"}
    keys = [action.keys.split()[0] for action in TRIAGE_ACTIONS if action.keys and action.id not in skipped]
    chance = random.Random(7)
    async with workbench(project) as ui:
        for size in ((160, 50), (20, 5), (80, 24), (1, 1), (100, 12)):
            await ui.pilot.resize_terminal(*size)
            for key in chance.sample(keys, len(keys)):
                await ui.press(key)
                assert {strip.cell_length for strip in ui.strips()} == {size[0]}
                if ui.app.dialog:
                    await ui.press("escape")


@given(st.lists(st.tuples(*[st.integers(0, 9)] * 3), max_size=6), st.sampled_from([0, 3, 10]), st.booleans())
def test_every_row_of_a_file_is_shown_or_in_a_gap_exactly_once(runs, context, side_by_side):
    kinds = "".join(" " * (same + 1) + "-" * removed + "+" * added for same, removed, added in runs)
    body = "".join(f"{kind}x\n" for kind in kinds).encode()
    layout = FileLayout(
        FileChange("a", None, "modified", 0, 0, None, False, kinds, lambda: body), context, [], side_by_side
    )
    rows = [layout[number] for number in range(len(layout))]
    covered = [
        (source, number) for number, row in enumerate(rows) for source in {row.left, row.right, *row.hidden} - {None}
    ]
    assert sorted(covered) == [(source, layout.find(source)) for source in range(len(kinds))]
    assert all(kinds[source] == " " for row in rows for source in row.hidden)
