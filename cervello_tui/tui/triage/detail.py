"""A finding whole, for the detail pane."""

from cervello_tui.domain.description import facts, sections
from cervello_tui.domain.finding import Finding
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph
from cervello_tui.tui.triage.rows import visible_prelabels


def detail(finding: Finding, palette: Palette, owner: str, *, roomy: bool) -> list[Paragraph]:
    """Where there is little room, the title is left to the list and the scenario comes first."""
    about: list[Paragraph] = [[(str(finding.location), palette.accent)], [(" · ".join(facts(finding)), palette.muted)]]
    body: list[Paragraph] = []
    for heading, text in sections(finding, visible_prelabels(finding, owner)):
        if roomy:
            body += [[], [(heading, palette.accent + BOLD)], [(text, PLAIN)]]
        else:
            body.append([(f"{heading}  ", palette.accent + BOLD), (text, PLAIN)])
    title: Paragraph = [(finding.title, BOLD)]
    return [title, *about, *body] if roomy else [*body, title, *about]
