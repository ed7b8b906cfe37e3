"""What the workbench needs for its first screen. It can be made in another process, and passed whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.revision import Revision

if TYPE_CHECKING:
    from cervello_tui.engine.core import Engine


@dataclass(frozen=True)
class Opening:
    engine: "Engine"
    spec: ChangeSpec
    checkpoint: Checkpoint
    findings: Sequence[Finding]
    #: The store's revision before the findings were read.
    revision: Revision


def open_change(engine: "Engine", spec: ChangeSpec) -> Opening:
    from cervello_tui.engine import changes, findings, watching

    checkpoint = changes.capture(engine, spec)
    revision = watching.revision(engine)
    return Opening(engine.renewed(), spec, checkpoint, findings.of_change(engine, checkpoint), revision)
