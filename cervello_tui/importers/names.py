"""Names imported reviewers, so that none can pass for one of our own (see `domain.reviewer`)."""

import unicodedata

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.reviewer import BUILTIN, MISSED
from cervello_tui.domain.text import one_line
from cervello_tui.importers.result import MAX_TITLE

_OURS = (BUILTIN, "check:", "anthropic:", "ollama:", "command:")
_IMPORTED = "imported:"


def from_file(tool: str) -> str:
    name = one_line(tool)
    return _IMPORTED + name if _is_ours(name) else name


def from_user(name: str) -> str:
    name = one_line(name)
    if not 0 < len(name) <= MAX_TITLE:
        raise CervelloError(f"--reviewer needs a name of 1 to {MAX_TITLE} characters.")
    if _is_ours(name):
        raise CervelloError(
            f"`{name}` would count as one of Cervello's own reviewers. Choose another, such as `{_IMPORTED}{name}`."
        )
    return name


def _is_ours(name: str) -> bool:
    """Judged as a reader would see it: letter case and invisible characters make no difference."""
    seen = "".join(char for char in unicodedata.normalize("NFKC", name).casefold() if char.isprintable()).strip()
    return seen == MISSED or seen.startswith(_OURS)
