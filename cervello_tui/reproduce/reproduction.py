"""A reproduction: one test file, and where it goes in the project."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Finding
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import decode, digest
from cervello_tui.syntax.grammars import language_of

Runner = Literal["pytest", "node"]
MAX_TEST_BYTES = 1 << 18
#: The names of an evidence's details.
TEST, TEST_FILE, FAILING, MODEL = "test", "test_file", "failing_test", "written_by"
_RUNNERS: dict[str, Runner] = {"python": "pytest", "javascript": "node", "typescript": "node"}
_TEST_FOLDERS = ("tests", "test")


@dataclass(frozen=True)
class Reproduction:
    path: str
    source: str
    #: The model that wrote it. None for the user's own.
    model: str | None = None
    #: The tests in the file that showed the defect. Empty until it has been shown.
    failing: tuple[str, ...] = ()

    def details(self) -> dict[str, str]:
        # A model has seen no secret to repeat, and masking its made-up password would change what the test does.
        source = self.source if self.model else mask_text(self.source)
        shown = {TEST_FILE: self.path, TEST: source, FAILING: "\n".join(self.failing), MODEL: self.model}
        return {name: text for name, text in shown.items() if text}


def runner_of(path: str) -> Runner | None:
    return _RUNNERS.get(language_of(path) or "")


def stored(finding: Finding) -> Reproduction | None:
    """The test that last verified the finding."""
    for evidence in reversed(finding.evidence):
        if evidence.status == "verified_defect" and {TEST_FILE, TEST, FAILING} <= evidence.details.keys():
            details = evidence.details
            return Reproduction(
                details[TEST_FILE], details[TEST], details.get(MODEL), tuple(details[FAILING].split("\n"))
            )
    return None


def place(finding: Finding, paths: Collection[str]) -> str:
    """Where a model's test goes: among the project's own, so that it can use their fixtures and stay as one of them."""
    folder = next((name for name in _TEST_FOLDERS if any(path.startswith(f"{name}/") for path in paths)), "")
    suffix = ".mts" if language_of(finding.location.path) == "typescript" else ".mjs"
    return str(PurePosixPath(folder, _name(finding, suffix)))


def read(file: Path, root: Path, finding: Finding) -> Reproduction:
    """The user's test. One in the repository keeps its place, and any other goes at the root."""
    cited = finding.location.path
    with file.open("rb") as stream:
        data = stream.read(MAX_TEST_BYTES + 1)
    if len(data) > MAX_TEST_BYTES:
        raise CervelloError(f"{file} is larger than {MAX_TEST_BYTES >> 10} KiB, the limit for a test. Cut it down.")
    source = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    # A character lost from an expected value would fail the assertion, and pass for proof.
    if "\0" in source or source.count("\ufffd") > data.count("\ufffd".encode()):
        raise CervelloError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    if runner_of(cited) and runner_of(file.name) != runner_of(cited):
        wanted = (
            "a pytest file (.py)" if runner_of(cited) == "pytest" else "a `node --test` file (.js, .mjs, .cjs, .ts)"
        )
        raise CervelloError(f"{file.name} cannot test {cited}. Give {wanted}.")
    absolute = file.parent.resolve() / file.name
    inside = absolute.is_relative_to(root) and ".git" not in absolute.relative_to(root).parts
    path = str(absolute.relative_to(root)) if inside else _name(finding, file.suffix.lower())
    if path == cited:
        raise CervelloError(f"{cited} is the file that the finding cites. Put the test in a file of its own.")
    return Reproduction(str(PurePosixPath(path).with_suffix(file.suffix.lower())), source)


def _name(finding: Finding, script_suffix: str) -> str:
    # An imported finding's id can be any text.
    mark = finding.id[:8] if finding.id.isascii() and finding.id.isalnum() else digest(finding.id)[:8]
    is_python = runner_of(finding.location.path) == "pytest"
    return f"test_finding_{mark}.py" if is_python else f"finding-{mark}.test{script_suffix}"
