"""Writes findings and labels for other programs and people."""

from cervello_tui.exporters.as_markdown import markdown
from cervello_tui.exporters.as_sarif import sarif

__all__ = ["markdown", "sarif"]
