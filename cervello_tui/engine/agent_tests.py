"""A test that an agent brings to `verify`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.engine.core import Engine
from cervello_tui.reproduce.reproduction import place
from cervello_tui.sandbox.process import scratch_directory


@contextmanager
def as_file(engine: Engine, finding: Finding, source: str, path: str) -> Iterator[Path | None]:
    """The test as a file, or None where the agent brought none."""
    if source and path:
        raise CervelloError("Give `test_source` or `test`, not both.")
    if source:
        with scratch_directory() as directory:
            file = directory / place(finding, ())
            file.write_text(source, encoding="utf-8", errors="replace")
            yield file
    elif path:
        # The test is shown in the evidence, so any other path would let an agent read files through us.
        file = engine.repo.root / path
        if not (file.is_file() and file.resolve().is_relative_to(engine.repo.root)):
            raise CervelloError(f"{path} is not a file in the repository. Pass its text as `test_source`.")
        yield file.resolve()
    else:
        yield None
