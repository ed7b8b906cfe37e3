"""Setting the lab up."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from cervello_tui.config import data_directory
from cervello_tui.demo import lab
from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.run import Run
from cervello_tui.domain.spend import Usage
from cervello_tui.engine import changes, recording
from cervello_tui.engine.bisect.planning import COMMAND_SETTING
from cervello_tui.engine.core import Engine
from cervello_tui.store import labels, settings


class Lab(NamedTuple):
    repository: Path
    truth: Path
    #: The command that fails from the regression on.
    check: str


def set_up(directory: Path | None) -> Lab:
    """Build the lab, or find the one that is there, with its labels."""
    directory = (directory or data_directory() / "demo").absolute()
    answers = data_directory() / "demo-answers"
    made = Lab(directory, answers / "truth.json", shlex.join([sys.executable, str(answers / "check_overdue.py")]))
    marker = directory / ".git" / "cervello-demo"
    if marker.exists():
        return made
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise CervelloError(f"{directory} is not empty, and is not a finished lab. Name a new folder.")
    lab.build(directory)
    engine = Engine.open(directory)
    checkpoint = changes.capture(engine, ChangeSpec())
    placed = lab.samples(checkpoint)
    lab.write_answers(answers, placed)
    reviewed = tuple(file.path for file in checkpoint.included)
    for reviewer in sorted({sample.reviewer for sample in placed}):
        own = {sample.claim.title: sample for sample in placed if sample.reviewer == reviewer}
        run = Run(checkpoint.id, reviewer, "complete", reviewed, claims=len(own), usage=Usage(dollars=None))
        for finding in recording.record(engine, checkpoint, run, [sample.claim for sample in own.values()]):
            labels.add_label(engine.store, finding.alarm, own[finding.title].prelabel)
    settings.put(engine.store, COMMAND_SETTING, made.check)
    engine.store.close()
    marker.touch()
    return made
