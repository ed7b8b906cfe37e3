"""The built-in check for secrets that a change adds. It reads the masks, so it never sees a key itself."""

from collections.abc import Iterator

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.finding import Claim, Evidence, Location
from cervello_tui.domain.masking import masked_keys

_SCENARIO = "Once this is pushed, anyone who can read the repository or its history can use the secret."
_REVOKE = "If it has already left this machine, revoke it."


def added_secrets(checkpoint: Checkpoint) -> list[Claim]:
    claims = []
    for file in checkpoint.files:
        if file.adds_secret:
            cure = "Keep the file out of git with .gitignore, and out of any commit that has it."
            title = f"A secret is added, in a file that should stay out of git: {file.adds_secret}"
            shown = "The file's content is never stored or shown."
            claims.append(_claim(Location(file.path, 1, 1), "secret-file", title, cure, shown))
        elif not file.excluded and b"[masked:" in file.body():
            claims += _keys(file)
    return claims


def _keys(file: FileChange) -> Iterator[Claim]:
    diff = file.diff
    # A key that only moved is in the history already.
    old = {key for line in diff.old_lines for key in masked_keys(line)}
    last_private = -1
    for number in sorted(diff.added_lines):
        for kind, fingerprint in masked_keys(diff.new_lines[number - 1]):
            if (kind, fingerprint) in old:
                continue
            if kind == "private-key":
                # Each line of the block has a mask of its own.
                same_block, last_private = number - last_private <= 1, number
                if same_block:
                    continue
            mask = f"[masked:{kind}:{fingerprint}]"
            cure = "Read it from the environment or a secret store, and take it out of any commit that has it."
            title = f"A secret is added: {kind.replace('-', ' ')} {fingerprint}"
            yield _claim(Location(file.path, number, number), kind, title, cure, f"Shown as {mask}.")


def _claim(location: Location, rule: str, title: str, cure: str, shown: str) -> Claim:
    return Claim(
        location=location,
        category="security",
        severity="critical",
        title=title,
        explanation=_SCENARIO,
        suggestion=f"{cure} {_REVOKE}",
        evidence=(Evidence("check", f"Found on this machine. {shown}"),),
        rule=rule,
    )
