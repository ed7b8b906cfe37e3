"""The built-in check for secrets that a change adds. It reads the masks, so it never sees a key itself."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.finding import Claim, Evidence, Location
from cervello_tui.domain.masking import masked_keys
from cervello_tui.domain.text import digest

SECRET_FILE = "secret-file"
_PRIVATE_KEY = "private-key"
_SCENARIO = "Once this is pushed, anyone who can read the repository or its history can use the secret."
_REVOKE = "If it has already left this machine, revoke it."


class Secret(NamedTuple):
    location: Location
    kind: str
    fingerprint: str

    @property
    def claim(self) -> Claim:
        if self.kind == SECRET_FILE:
            title = f"A secret is added, in a file that should stay out of git: {self.fingerprint}"
            cure = "Keep the file out of git with .gitignore, and out of any commit that has it."
            shown = "The file's content is never stored or shown."
        else:
            title = f"A secret is added: {self.kind.replace('-', ' ')} {self.fingerprint}"
            cure = "Read it from the environment or a secret store, and take it out of any commit that has it."
            shown = "The key is masked wherever it is stored or shown."
        return Claim(
            location=self.location,
            category="security",
            severity="critical",
            title=title,
            explanation=_SCENARIO,
            suggestion=f"{cure} {_REVOKE}",
            evidence=(Evidence("check", f"Found on this machine. {shown}"),),
            rule=self.kind,
        )


def added_secrets(checkpoint: Checkpoint) -> list[Claim]:
    return [secret.claim for file in checkpoint.files for secret in _added_to(file)]


def in_secret_file(path: str, fingerprint: str) -> Secret:
    return Secret(Location(path, 1, 1), SECRET_FILE, fingerprint)


def new_keys(path: str, lines: Iterable[tuple[int, str]], old: Container[tuple[str, str]]) -> Iterator[Secret]:
    """The keys in some numbered, masked lines. Those in `old` only moved, and are in the history already."""
    blocks: list[list[tuple[int, str]]] = []
    for number, line in lines:
        for kind, fingerprint in masked_keys(line):
            if (kind, fingerprint) in old:
                continue
            if kind != _PRIVATE_KEY:
                yield Secret(Location(path, number, number), kind, fingerprint)
            elif blocks and number - blocks[-1][-1][0] <= 1:
                blocks[-1].append((number, fingerprint))
            else:
                blocks.append([(number, fingerprint)])
    # Each line of a private key has a mask of its own, and many keys share their first line.
    for block in blocks:
        numbers, fingerprints = zip(*block, strict=True)
        yield Secret(Location(path, numbers[0], numbers[-1]), _PRIVATE_KEY, digest(*fingerprints)[:6])


def _added_to(file: FileChange) -> Iterator[Secret]:
    if file.adds_secret:
        yield in_secret_file(file.path, file.adds_secret)
    elif not file.excluded and b"[masked:" in file.body():
        diff = file.diff
        old = {key for line in diff.old_lines for key in masked_keys(line)}
        yield from new_keys(
            file.path, ((number, diff.new_lines[number - 1]) for number in sorted(diff.added_lines)), old
        )
