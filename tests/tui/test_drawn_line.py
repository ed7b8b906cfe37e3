import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from cervello_tui.tui.drawn_line import DrawnLine

COLOURS = st.sampled_from([None, "#ff7f8b", "#14161d", "#7fd69a"])
SWITCH = st.sampled_from([None, True, False])
STYLES = st.none() | st.builds(Style, color=COLOURS, bgcolor=COLOURS, bold=SWITCH, italic=SWITCH, reverse=SWITCH)


def cells(sent):
    screen = pyte.Screen(20, 1)
    pyte.Stream(screen).feed(f"{sent}after")
    return dict(screen.buffer[0])


@pytest.mark.parametrize("colours", ["truecolor", "256", "standard"])
@given(st.lists(STYLES, max_size=8))
def test_a_terminal_shows_what_textual_s_own_output_would(colours, styles):
    console, segments = Console(color_system=colours), [Segment("x", style) for style in styles]
    assert cells(DrawnLine(segments).render(console)) == cells(Strip(segments).render(console))


def test_a_background_is_sent_once():
    words = [Segment("x", Style(color=ink, bgcolor="#14161d")) for ink in ("#ff7f8b", "#7fd69a")]
    assert DrawnLine(words).render(Console(color_system="truecolor")).count("48;2;") == 1
