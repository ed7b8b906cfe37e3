"""Findings in the format that `--format` chose."""

from collections.abc import Sequence

import click

from cervello_tui.cli.output import say_findings, say_json
from cervello_tui.domain.finding import Finding


def say_in(output_format: str, findings: Sequence[Finding], hidden: int = 0, *, complete: bool = True) -> None:
    """`complete=False` marks a SARIF or Markdown report, which is read far from our exit status, as unfinished."""
    if output_format == "text":
        say_findings(findings, hidden)
    elif output_format == "json":
        say_json({"findings": [finding.to_json() for finding in findings], "hidden": hidden})
    else:
        from cervello_tui import exporters

        if output_format == "sarif":
            say_json(exporters.sarif(findings, complete=complete))
        else:
            click.echo(exporters.markdown(findings, complete=complete), nl=False)
