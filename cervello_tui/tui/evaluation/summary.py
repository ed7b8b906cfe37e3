"""The texts beside the scoreboard: what the numbers allow one to say, and the selected configuration in full."""

from cervello_tui.domain.spend import money
from cervello_tui.evaluation import document, sentences
from cervello_tui.evaluation.report import Report, Row
from cervello_tui.evaluation.sentences import mean, seconds, share
from cervello_tui.tui.palette import BOLD, PLAIN, Palette
from cervello_tui.tui.text_pane import Paragraph


def verdict(report: Report, palette: Palette) -> list[Paragraph]:
    """Cautions come first: a small screen must not hide that runs failed."""
    return [
        *([("! ", palette.yellow + BOLD), (text, palette.yellow)] for text in sentences.cautions(report)),
        *([("› ", palette.accent + BOLD), (text, PLAIN)] for text in sentences.verdicts(report)),
    ]


def facts(row: Row, palette: Palette) -> list[Paragraph]:
    scored, total = row.quality, row.cost.total
    named = {
        "Runs": sentences.outcomes(row),
        "Precision": share(scored.precision),
        "Recall": share(scored.recall),
        "False positives per case": mean(scored.false_positives_per_case),
        "Alarms on controls": share(scored.control_alarms),
        "Invalid locations": share(scored.invalid_locations),
        "Latency": f"p50 {seconds(row.cost.p50)}, p95 {seconds(row.cost.p95)}",
        "Cost": f"{money(total.dollars)} for {total.input_tokens:,} tokens in, {total.output_tokens:,} out",
        "Cost per true positive": sentences.per_true_positive(row),
    }
    return [[(f"{name:<26}", palette.muted), (value, PLAIN)] for name, value in named.items()]


def everything(report: Report, palette: Palette) -> list[Paragraph]:
    said: list[Paragraph] = [[(sentences.scope(report), BOLD)], *verdict(report, palette)]
    for row in report.rows:
        said += [[], [(row.name, palette.accent + BOLD)], *facts(row, palette)]
    return [*said, [], *([(text, palette.muted)] for text in document.settings(report, report.rows))]


def welcome(key: str, palette: Palette) -> list[Paragraph]:
    commands = {
        "cervello eval run --model ollama:qwen3:8b --strategy diff,context": "Does context beat the bare diff?",
        "cervello eval add": "Make a case of the change that you have labelled.",
        "cervello eval run --corpus own --guidelines none --guidelines REVIEW.md": "What do your rules change?",
    }
    said: list[Paragraph] = [
        [],
        [("No evaluation has been run here yet.", BOLD)],
        [("An evaluation scores reviewers on changes whose defects are known.", PLAIN)],
        [],
        [
            ("Press ", PLAIN),
            (key, palette.accent + BOLD),
            (" to run one on the built-in corpus, or from a shell:", PLAIN),
        ],
    ]
    for command, purpose in commands.items():
        said += [[], [(f"  {purpose}", palette.muted)], [(f"  {command}", palette.cyan)]]
    return said
