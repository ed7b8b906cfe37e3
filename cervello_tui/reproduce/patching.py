"""Has a model propose edits, and turns them into a patch for `git apply`."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from cervello_tui.checkpoint.tree import Tree, write_file
from cervello_tui.domain.errors import CervelloError
from cervello_tui.git.runner import fixed_identity, run_git
from cervello_tui.providers.fields import about
from cervello_tui.providers.model import Model, Request
from cervello_tui.providers.prompts import fence, load
from cervello_tui.reproduce.briefing import abridged
from cervello_tui.reproduce.reproduction import Reproduction
from cervello_tui.reproduce.writing import ANSWER_TOKENS, room
from cervello_tui.sandbox.process import scratch_directory

_MASK = b"[masked"
_MASKED_HEADING = re.compile(rb"(?m)^(@@ [^@]+@@) .*\[masked.*")


class Edit(BaseModel):
    path: str
    old: str
    new: str


class Proposal(BaseModel):
    explanation: str = about(600)
    edits: list[Edit] = Field(json_schema_extra={"maxItems": 10})


class BadPatchError(CervelloError):
    """The message says what is wrong with a proposal, to the model and then to the owner."""


async def propose(
    model: Model, briefing: str, test: Reproduction, output: str, rejected: tuple[Proposal, str] | None = None
) -> Proposal:
    tokens = min(await room(model, "fix") // 4, 3000)
    sections = [briefing, fence("test", abridged(test.source, tokens), path=test.path)]
    sections.append(fence("output", abridged(output, tokens)))
    if rejected:
        sections.append("Your first answer did not work. It follows, with the reason. Start again from the same files.")
        proposal, reason = rejected
        sections.append(fence("answer", abridged(proposal.model_dump_json(), tokens)))
        sections.append(fence("reason", abridged(reason, tokens)))
    prompt = load("fix")
    request = Request(prompt.purpose, prompt.system(), "\n\n".join(sections), Proposal, ANSWER_TOKENS)
    return (await model.ask(request)).value


def edited(tree: Tree, editable: Collection[str], edits: Sequence[Edit]) -> dict[str, bytes]:
    """The new content of each file that the edits change. A file keeps its own line endings."""
    before = tree.read({edit.path for edit in edits} & {*editable})
    after = dict(before)
    for edit in edits:
        if edit.path not in after:
            raise BadPatchError(f"It edits {edit.path}, but only these may be edited: {', '.join(sorted(editable))}.")
        content = after[edit.path]
        old, new = (text.replace("\r\n", "\n").encode(errors="replace") for text in (edit.old, edit.new))
        if content.count(b"\r\n") * 2 > content.count(b"\n"):
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        if (times := content.count(old)) != 1:
            raise BadPatchError(
                f"The text to replace occurs {times} times in {edit.path}, not once: {edit.old[:200]!r}"
            )
        after[edit.path] = content.replace(old, new)
    if after == before:
        raise BadPatchError("It changes nothing.")
    return after


def patch_of(base: Path, files: Mapping[str, bytes]) -> bytes:
    """git's own diff from the files in `base` to these contents, so odd paths and line ends come out right."""
    env = fixed_identity("Cervello", 0)
    with scratch_directory() as scratch:

        def git(*arguments: str) -> bytes:
            return run_git(scratch, *arguments, settings=("core.attributesFile=",), env=env)

        git("init", "--quiet")
        for path in files:
            if (old := base / path).is_file():
                write_file(scratch, path, old.read_bytes(), bool(old.stat().st_mode & 0o100))
        git("add", "--all", "--force")
        before = git("write-tree").decode().strip()
        for path, content in files.items():
            write_file(scratch, path, content)
        git("add", "--all", "--force")
        # The real file has a secret where ours has a mask, so no line of the patch may hold one.
        for context in (3, 2, 1):
            patch = git("diff-index", "--cached", "--patch", f"--unified={context}", before)
            if _MASK not in (patch := _MASKED_HEADING.sub(rb"\1", patch)):
                return patch
    raise BadPatchError("It touches a line that holds a masked secret, or the next one, so it would not apply.")
