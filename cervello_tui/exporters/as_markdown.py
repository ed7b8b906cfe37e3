"""Findings as Markdown, fit for a pull request. Nothing that a reviewer wrote takes effect as markup."""

import re
from collections import Counter
from collections.abc import Sequence

from cervello_tui.domain.finding import SEVERITIES, Finding, gravest_first
from cervello_tui.domain.label import spoken
from cervello_tui.domain.text import count, one_line, printable

#: Words that a forge turns into a link or a notification even when they are escaped.
_LIVE = re.compile(r"://|www\.|@\w|#\d", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$!]|^[-+=:]|(?<=\d)[.)]$|:(?=\w+:)")


def markdown(findings: Sequence[Finding], *, complete: bool = True) -> str:
    """The gravest first."""
    counts = Counter(finding.severity for finding in findings)
    tally = ", ".join(f"{counts[severity]:,} {severity}" for severity in SEVERITIES if counts[severity])
    blocks = ["# Findings"]
    if not complete:
        blocks.append("**The review did not finish.** Some files were not reviewed.")
    blocks.append(f"{count(len(findings), 'finding')}: {tally}." if findings else "No findings.")
    for finding in gravest_first(findings):
        blocks += _section(finding)
    return "\n\n".join(blocks) + "\n"


def _section(finding: Finding) -> list[str]:
    facts = [_code(str(finding.location)), f"**{finding.severity}**", finding.category.replace("_", " ")]
    facts += [finding.status.replace("_", " "), f"raised by {_code(finding.reviewer)}"]
    if finding.rule:
        facts.append(f"rule {_code(finding.rule)}")
    if finding.confidence is not None:
        facts.append(f"model-reported confidence {finding.confidence:.0%}")
    if finding.lifecycle != "open":
        facts.append(finding.lifecycle)
    if finding.label:
        facts.append(f"labelled {spoken(finding.label)}")
    blocks = [f"## {prose(one_line(finding.title))}", " · ".join([*facts, f"id {_code(finding.id)}"])]
    if finding.explanation:
        blocks.append(prose(finding.explanation))
    if finding.refutation:
        blocks += ["**Refuted**", prose(finding.refutation)]
    if finding.suggestion:
        blocks += ["**Suggestion**", _fenced(finding.suggestion)]
    for item in finding.evidence:
        blocks.append(f"**Evidence ({item.kind})** {prose(one_line(item.summary))}".rstrip())
        status = "" if item.exit_code is None else f"exit {item.exit_code}"
        if ran := "\n".join(filter(None, (item.command and f"$ {item.command}", item.output.rstrip(), status))):
            blocks.append(_fenced(ran))
        for name, text in item.details.items():
            blocks += [prose(one_line(name)), _fenced(text)]
    return blocks


def prose(text: str) -> str:
    """Any text as Markdown paragraphs that read the same."""
    lines = (" ".join(map(_word, line.split())) for line in printable(text).strip().split("\n"))
    # Two spaces keep a line break.
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", "\n".join(lines))


def _word(word: str) -> str:
    return _code(word) if _LIVE.search(word) else _MARKUP.sub(r"\\\g<0>", word)


def _code(text: str) -> str:
    text = one_line(text)
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _fenced(text: str) -> str:
    fence = _ticks(text, 3)
    return f"{fence}text\n{printable(text).rstrip()}\n{fence}"


def _ticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
