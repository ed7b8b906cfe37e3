"""The colours, by role. Widgets that draw their own lines take every style from here."""

from dataclasses import dataclass, replace
from typing import Any

from rich.style import Style
from textual.theme import Theme

from cervello_tui.domain.finding import Severity
from cervello_tui.domain.label import Verdict


@dataclass(frozen=True, eq=False)
class Palette:
    name: str
    dark: bool
    # Backgrounds. Each also carries the plain text colour.
    page: Style
    panel: Style
    bar: Style
    selected: Style
    added: Style
    removed: Style
    added_word: Style
    removed_word: Style
    match: Style
    # Foregrounds.
    muted: Style
    faint: Style
    accent: Style
    green: Style
    red: Style
    yellow: Style
    blue: Style
    purple: Style
    cyan: Style
    orange: Style

    def severity(self, severity: Severity) -> Style:
        return {"critical": self.red, "major": self.orange, "minor": self.blue}[severity]

    def verdict(self, verdict: Verdict | None) -> Style:
        return {"real": self.green, "false_positive": self.red, "unsure": self.yellow, None: self.muted}[verdict]

    @property
    def theme(self) -> Theme:
        """The same colours, for Textual's own widgets."""

        def ink(style: Style) -> str:
            return style.color.name if style.color else "#808080"

        def paper(style: Style) -> str:
            return style.bgcolor.name if style.bgcolor else "#000000"

        return Theme(
            self.name,
            primary=ink(self.accent),
            secondary=ink(self.cyan),
            accent=ink(self.accent),
            warning=ink(self.yellow),
            error=ink(self.red),
            success=ink(self.green),
            foreground=ink(self.page),
            background=paper(self.page),
            surface=paper(self.panel),
            panel=paper(self.bar),
            dark=self.dark,
        )


def _palette(name: str, text: str, papers: dict[str, str], inks: dict[str, str]) -> Palette:
    styles = {role: Style(color=text, bgcolor=colour) for role, colour in papers.items()}
    return Palette(
        f"cervello-{name}", name == "dark", **styles, **{role: Style(color=ink) for role, ink in inks.items()}
    )


DARK = _palette(
    "dark",
    "#d6dae4",
    {
        "page": "#14161d",
        "panel": "#1a1d26",
        "bar": "#242836",
        "selected": "#303852",
        "added": "#162a22",
        "removed": "#311b21",
        "added_word": "#22523a",
        "removed_word": "#652a35",
        "match": "#6b5a18",
    },
    {
        "muted": "#8e96ab",
        "faint": "#555d73",
        "accent": "#a99bff",
        "green": "#7fd69a",
        "red": "#ff7f8b",
        "yellow": "#ecce7a",
        "blue": "#7db4ff",
        "purple": "#cd9bf5",
        "cyan": "#6fd0d8",
        "orange": "#ffab70",
    },
)
LIGHT = _palette(
    "light",
    "#23272f",
    {
        "page": "#fdfdfb",
        "panel": "#f4f4f2",
        "bar": "#e5e6ea",
        "selected": "#d3daf6",
        "added": "#e4f7e8",
        "removed": "#fdeaea",
        "added_word": "#b0e8bd",
        "removed_word": "#f9bfc0",
        "match": "#ffe27a",
    },
    {
        "muted": "#5f6776",
        "faint": "#9aa1ae",
        "accent": "#5b46d6",
        "green": "#17753a",
        "red": "#c4263a",
        "yellow": "#8a6500",
        "blue": "#1a5fc4",
        "purple": "#8a35c2",
        "cyan": "#0b7280",
        "orange": "#b14d00",
    },
)


def _on_papers(palette: Palette, *colours: str) -> Palette:
    roles = ("page", "panel", "bar", "selected", "added", "removed", "added_word", "removed_word", "match")
    papers: dict[str, Any] = {
        role: Style(color=palette.page.color, bgcolor=colour) for role, colour in zip(roles, colours, strict=True)
    }
    return replace(palette, **papers)


#: A terminal with 256 colours has no dark tints, and would round the backgrounds above to navy, or to grey.
DARK_256 = _on_papers(
    DARK, "#121212", "#1c1c1c", "#303030", "#444444", "#005f00", "#5f0000", "#008700", "#870000", "#875f00"
)
LIGHT_256 = _on_papers(
    LIGHT, "#ffffff", "#eeeeee", "#dadada", "#d7d7ff", "#d7ffd7", "#ffd7d7", "#afffaf", "#ffafaf", "#ffd75f"
)
PLAIN, BOLD = Style(), Style(bold=True)
#: For NO_COLOR: whatever colour alone would have said, an attribute says.
NO_COLOUR = Palette(
    "ansi-dark",
    True,
    **dict.fromkeys(("page", "panel", "added", "removed"), PLAIN),
    **dict.fromkeys(("selected", "match"), Style(reverse=True)),
    **dict.fromkeys(("bar", "added_word", "removed_word"), Style(underline=True)),
    **dict.fromkeys(("muted", "green", "red", "yellow", "blue", "purple", "cyan", "orange"), PLAIN),
    faint=Style(dim=True),
    accent=BOLD,
)
