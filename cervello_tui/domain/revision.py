"""How far the store had been written at some moment."""

from typing import NamedTuple


class Revision(NamedTuple):
    #: Differs once a finding or a run has been added or changed.
    findings: tuple[object, ...]
    #: The latest label, and the latest mark.
    label: int
    mark: int
