"""Reads the review comments of a pull request, as GitHub's REST API gives them."""

import re

from pydantic import BaseModel, Field

from cervello_tui.domain.diff import Side
from cervello_tui.domain.text import split_lines
from cervello_tui.importers.json_input import Value
from cervello_tui.importers.result import MAX_TITLE, Place, Result, clipped, title_and_explanation

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_SUGGESTION = re.compile(r"(?ms)^(`{3,9})suggestion[^\n]*\n(.*?)(?:^\1|\Z)")
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
#: Review bots put a line of badges first, and the point itself in bold or in a heading.
_HEADLINE = re.compile(r"\A(?:[^\n]{0,200}\n+)??(?:\*\*([^\n*]+)\*\*|#{1,4} ([^\n]+))(?:\n|\Z)")


class _User(BaseModel):
    login: str = "ghost"


class _Comment(BaseModel):
    body: str
    path: str
    user: _User = Field(default_factory=_User)
    diff_hunk: str = ""
    in_reply_to_id: int | None = None
    subject_type: str = "line"
    side: str = ""
    start_side: str = ""
    line: int | None = None
    start_line: int | None = None
    original_line: int | None = None
    original_start_line: int | None = None
    position: int | None = None


def result(value: Value) -> Result:
    comment = value.parse(_Comment)
    body = _HIDDEN.sub("", clipped(comment.body)).strip()
    suggestion = "\n".join(match[2] for match in _SUGGESTION.finditer(body))
    prose = _SUGGESTION.sub("", body).strip() or "Suggested change"
    if headline := _HEADLINE.match(prose):
        prose = f"{headline[1] or headline[2]}\n{prose}"
    title, explanation = title_and_explanation(prose)
    return Result(
        tool=clipped(comment.user.login, MAX_TITLE),
        places=tuple(filter(None, [_place(comment)])),
        title=title,
        explanation=explanation,
        suggestion=clipped(suggestion),
        withdrawn="a reply" if comment.in_reply_to_id else "",
    )


def _place(comment: _Comment) -> Place | None:
    paths = (comment.path,)
    if comment.subject_type.lower() == "file":
        return Place(paths)
    # The hunk ends at the line that the comment is on.
    rows = [row for row in split_lines(comment.diff_hunk)[1:] if not row.startswith("\\")]
    removed = comment.side.upper() == "LEFT" if comment.side else bool(rows) and rows[-1].startswith("-")
    side: Side = "old" if removed else "new"
    if comment.line is not None:
        start, end, outdated = comment.start_line, comment.line, False
    elif comment.original_line is not None:
        start, end, outdated = comment.original_start_line, comment.original_line, True
    elif rows and (hunk := _HUNK.match(comment.diff_hunk)):
        # The comments of one review come with no line numbers at all.
        first, other = (int(hunk[1]), "+") if removed else (int(hunk[2]), "-")
        start, end, outdated = None, first + sum(not row.startswith(other) for row in rows) - 1, not comment.position
    else:
        return None
    if start is None or (comment.start_side and comment.start_side != comment.side):
        start = end
    return Place(paths, start, end, side=side, quote=rows[-1][1:] if rows else None, outdated=outdated)
