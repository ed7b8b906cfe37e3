"""How a finding looks in the list, the gutter and the strip that follows a label."""

from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import Label, Verdict, spoken
from cervello_tui.domain.text import one_line
from cervello_tui.tui.canvas import Part, tail_of
from cervello_tui.tui.diff.view import Marker
from cervello_tui.tui.line_list import RowParts
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph

SIGNS: dict[Verdict | None, str] = {"real": "✓", "false_positive": "✗", "unsure": "?", None: "●"}
_SEVERITIES = {"critical": "crit", "major": "maj ", "minor": "min "}


def sign(finding: Finding, palette: Palette) -> Part:
    return SIGNS[finding.label], (
        palette.verdict(finding.label) if finding.label else palette.severity(finding.severity)
    ) + BOLD


def marker(finding: Finding, palette: Palette) -> Marker:
    return Marker(finding.location, *sign(finding, palette))


def caption(finding: Finding, palette: Palette) -> list[Part]:
    return [(f"{finding.severity}  ", palette.severity(finding.severity) + BOLD), (finding.title, BOLD)]


def visible_prelabels(finding: Finding, owner: str) -> list[Label]:
    """Only a pre-label that the store knows this owner to have been shown is ever drawn."""
    return [label for by, label in finding.prelabels.items() if by in finding.shown_to(owner)]


def list_row(finding: Finding, width: int, palette: Palette, owner: str) -> RowParts:
    path, start, _ = finding.location
    place = tail_of(f"{path.rpartition('/')[2]}:{start}", max(8, width // 3))
    prelabel: Part = ("◆  " if finding.prelabels else "   ", palette.faint)
    if shown := visible_prelabels(finding, owner):
        prelabel = (f"◆{SIGNS[shown[-1].label]} ", palette.verdict(shown[-1].label))
    state = "hidden" if finding.hidden else "verified" if finding.status == "verified_defect" else ""
    left = [
        sign(finding, palette),
        (f" {_SEVERITIES[finding.severity]} ", palette.severity(finding.severity)),
        (f"{state} " if state else "", palette.faint if finding.hidden else palette.green + BOLD),
        (one_line(finding.title[:width]), palette.muted if finding.label or finding.hidden else PLAIN),
    ]
    return left, [(f" {place} ", palette.muted), prelabel]


def decided(finding: Finding, verdict: Verdict, remark: str, palette: Palette, width: int) -> list[Paragraph]:
    """The strip that names the finding just labelled, and shows its pre-label, which must have been revealed."""
    said = f"{SIGNS[verdict]} {spoken(verdict)}{f' ({remark})' if remark else ''}  "
    title, room = one_line(finding.title), max(10, width - len(said) - 3)
    lines: list[Paragraph] = [
        [(said, palette.verdict(verdict) + BOLD), (title if len(title) <= room else f"{title[: room - 1]}…", PLAIN)]
    ]
    for label in list(finding.prelabels.values())[-1:]:
        who = label.by if width >= 120 else "pre-labeler"
        stance = (
            ("agrees: ", palette.green)
            if label.label == verdict
            else (f"said {spoken(label.label)}: ", palette.yellow + BOLD)
        )
        lines.append([(f"◆ {who} ", palette.muted), stance, (one_line(label.reason), PLAIN)])
    return lines
