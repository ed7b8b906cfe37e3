"""Diffs, context and findings as prompts show them, each inside its fence."""

from collections.abc import Iterable, Sequence

from cervello_tui.domain.change import FileChange
from cervello_tui.domain.diff import FileDiff, unchanged_body
from cervello_tui.domain.finding import Claim
from cervello_tui.providers.prompts import estimate_tokens, fence
from cervello_tui.retrieval.retriever import Retriever
from cervello_tui.retrieval.snippet import Snippet

#: An unchanged line is cut to this many characters. A changed one is never cut in a review.
_LONG_LINE = 500
#: What one finding is shown with: rows on each side of it, and tokens of its own words and of context.
_ROWS_AROUND, _CLAIM_TOKENS, _CONTEXT_TOKENS = 30, 1500, 4000


def clipped(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…[{len(text) - characters:,} more characters]"


def row_text(diff: FileDiff, row: int) -> str:
    text = diff.numbered(range(row, row + 1))
    return clipped(text, _LONG_LINE) if diff.kinds[row] == " " else text


def show_diff(file: FileChange, spans: Sequence[range]) -> str:
    diff = file.diff
    hunks = ("\n".join(row_text(diff, row) for row in span) for span in spans)
    status = f"renamed from {file.old_path}" if file.status == "renamed" else file.status
    return fence("diff", "\n  ...\n".join(hunks) or "(no line changed)", path=file.path, status=status)


def show_context(snippets: Iterable[Snippet]) -> list[str]:
    text = "".join(snippet.render() for snippet in snippets).rstrip()
    return [fence("context", text)] if text else []


def show_finding(claim: Claim, retriever: Retriever, room: int, *, context: bool = True) -> str:
    """One finding with the code that it turns on, in about `room` tokens. It does not say who raised it."""
    said = f"{claim.title}\n\n{claim.explanation}".strip()
    stated = fence(
        "finding", clipped(said, 3 * min(_CLAIM_TOKENS, room // 4)), at=str(claim.location), category=claim.category
    )
    path, start_line, end_line = claim.location
    changed = retriever.tree.checkpoint.by_path.get(path)
    diff = changed.diff if changed else FileDiff(unchanged_body(retriever.tree.read([path]).get(path, b"")))
    rows = _rows_about(diff, start_line, end_line, room // 3)
    code = "\n".join(clipped(diff.numbered(range(row, row + 1)), _LONG_LINE) for row in rows)
    sections = [fence("diff", code or "(the file's content is withheld or empty)", path=path), stated]
    if context and rows:
        shown = {diff.new_numbers[row] for row in rows}
        budget = min(_CONTEXT_TOKENS, room - sum(map(estimate_tokens, sections)))
        cited = [line for line in sorted(shown) if start_line - 3 <= line <= end_line + 3]
        sections[:0] = show_context(retriever.for_lines({path: cited}, max(0, budget), shown={path: shown}))
    return "\n\n".join(sections)


def _rows_about(diff: FileDiff, start_line: int, end_line: int, tokens: int) -> list[int]:
    """The cited rows, then their nearest neighbours, as far as they fit."""
    first, last = diff.row_of(start_line), diff.row_of(end_line)
    rows: list[int] = []
    for row in sorted(
        diff.widen(range(first, last + 1), _ROWS_AROUND), key=lambda row: max(first - row, row - last, 0)
    ):
        tokens -= estimate_tokens(diff.lines[row][:_LONG_LINE]) + 3
        if tokens < 0 and rows:
            break
        rows.append(row)
    return sorted(rows)
