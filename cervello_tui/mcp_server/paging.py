"""Pages of findings. A list is fixed when it is made, so dismissing while paging neither skips nor repeats."""

import secrets
import threading
from collections.abc import Sequence
from typing import NamedTuple

from cervello_tui.domain.change import Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding, gravest_first
from cervello_tui.engine import labelling
from cervello_tui.engine.core import Engine
from cervello_tui.mcp_server.results import Page, brief

_KEPT = 8


class _Listing(NamedTuple):
    checkpoint: str
    title: str
    findings: list[Finding]
    hidden: int


class Pager:
    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}
        self._lock = threading.Lock()

    def first(self, checkpoint: Checkpoint, findings: Sequence[Finding], hidden: int, limit: int) -> Page:
        ordered = gravest_first(findings)
        name, listing = secrets.token_hex(4), _Listing(checkpoint.id, checkpoint.title, ordered, hidden)
        if len(findings) > limit:
            with self._lock:
                self._listings = dict([*self._listings.items(), (name, listing)][-_KEPT:])
        return _page(name, listing, 0, ordered[:limit])

    def following(self, engine: Engine, cursor: str, limit: int) -> Page:
        name, _, number = cursor.partition(".")
        if not (listing := self._listings.get(name)) or not number.isdecimal():
            raise CervelloError("That cursor is unknown or has expired. Call `findings` again without one.")
        start = int(number)
        findings = [labelling.refreshed(engine, finding) for finding in listing.findings[start : start + limit]]
        return _page(name, listing, start, findings)


def _page(name: str, listing: _Listing, start: int, findings: list[Finding]) -> Page:
    end = start + len(findings)
    return Page(
        checkpoint=listing.checkpoint,
        title=listing.title,
        findings=list(map(brief, findings)),
        total=len(listing.findings),
        hidden=listing.hidden,
        next_cursor=f"{name}.{end}" if end < len(listing.findings) else None,
    )
