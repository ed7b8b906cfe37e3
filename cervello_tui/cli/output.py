"""Results go to stdout and progress to stderr. No escape sequence in the text takes effect."""

import json
import os
import sys
import time
from collections.abc import Sequence
from functools import cache

import click

from cervello_tui.domain.finding import Finding
from cervello_tui.domain.label import spoken
from cervello_tui.domain.spend import Usage, money
from cervello_tui.domain.text import count, one_line, printable

_COLOURS = {"critical": "red", "major": "yellow", "minor": "blue"}
_progress_told = 0.0


def say(text: str = "") -> None:
    click.echo(printable(text))


def tell(text: str) -> None:
    click.echo(printable(text), err=True)


def tell_progress(text: str, *, last: bool = False) -> None:
    """At most a line a second, so that a long job does not flood a log."""
    global _progress_told
    if last or time.monotonic() - _progress_told >= 1:
        _progress_told = time.monotonic()
        tell(text)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Safe text for `click.echo`, styled where stdout is a terminal."""
    return click.style(one_line(text), colour, bold=bold, dim=dim) if _in_colour() else one_line(text)


@cache
def _in_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def say_findings(findings: Sequence[Finding], hidden: int = 0) -> None:
    """Two lines a finding, and how many were left out."""
    lines = []
    for finding in findings:
        facts = [
            finding.category,
            finding.reviewer,
            "" if finding.lifecycle == "open" else finding.lifecycle,
            "refuted" if finding.refutation else "",
            "" if finding.status == "suspected_defect" else finding.status.replace("_", " "),
            f"labelled {spoken(finding.label)}" if finding.label else "",
        ]
        severity = styled(finding.severity, _COLOURS[finding.severity]) + " " * (8 - len(finding.severity))
        lines.append(f"{styled(short_id(finding), dim=True)}  {severity}  {styled(finding.title, bold=True)}")
        lines.append(f"{'':20}{one_line(str(finding.location))}  {styled(' · '.join(filter(None, facts)), dim=True)}")
    if lines:
        click.echo("\n".join(lines))
    if hidden:
        say(f"{count(hidden, 'finding')} hidden: dismissed, refuted or known false. See `cervello findings --hidden`.")


def paid(usage: Usage) -> str:
    """What model work took, in brackets for the end of a sentence. Empty where there was none."""
    if not usage.input_tokens and usage.dollars == 0:
        return ""
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out, " if usage.input_tokens else ""
    return f" ({tokens}{'cost unknown' if usage.dollars is None else money(usage.dollars)}, {usage.seconds:.1f} s)"


def short_id(finding: Finding) -> str:
    """Our own ids are hashes, so a prefix will do. One from a label file may share its start with many."""
    return finding.id[:8] if len(finding.id) == 16 and finding.id.isalnum() else finding.id
