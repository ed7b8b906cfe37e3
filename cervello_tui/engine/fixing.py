"""Proposing a patch for a verified finding. Nothing is applied for the owner."""

import asyncio
import shlex
from dataclasses import dataclass
from pathlib import Path

from cervello_tui.checkpoint.tree import Tree, write_file
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.finding import Evidence, Finding
from cervello_tui.domain.masking import mask_text
from cervello_tui.domain.text import decode, digest, one_line
from cervello_tui.engine import context, verifying
from cervello_tui.engine.core import Engine
from cervello_tui.git.runner import GitError, run_git
from cervello_tui.providers.model import Model
from cervello_tui.reproduce import briefing, patching, proving, writing
from cervello_tui.reproduce.layout import laid_out
from cervello_tui.reproduce.patching import BadPatchError, Proposal
from cervello_tui.reproduce.proving import Trial
from cervello_tui.reproduce.results import Attempt, compare
from cervello_tui.reproduce.running import Bench
from cervello_tui.retrieval.names import is_test

_TRIES = 2


@dataclass(frozen=True)
class Fix:
    #: With the patch among its evidence.
    finding: Finding
    explanation: str
    #: The change and its regression test, to be read. The file holds the exact bytes.
    patch: str
    file: Path
    before: Attempt
    after: Attempt
    #: To run at the repository's root.
    apply: str
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        runs = {
            name: {"command": run.command, "exit_code": run.exit_code, "output": run.output}
            for name, run in (("before", self.before), ("after", self.after))
        }
        said = {"explanation": self.explanation, "patch": self.patch, "file": str(self.file), "apply": self.apply}
        return {"finding": self.finding.id, **said, **runs, "notices": self.notices}


async def fix(
    engine: Engine,
    finding: Finding,
    *,
    output: Path | None = None,
    model: Model | None = None,
    timeout: float = verifying.SECONDS,
    on_progress: verifying.Progress = verifying.silent,
) -> Fix:
    """Raises `CervelloError`, and writes no file, unless the test fails before the patch and passes after it."""
    given = finding
    finding, tree = verifying.as_raised(engine, given)
    test = verifying.stored_test(finding)
    if output:
        _check_output(output)
    async with verifying.model_or_chosen(engine, model, "Choose one with --model.") as model:
        bench = await verifying.bench_for(engine, finding, timeout)
        on_progress("Running the test without a patch")
        before = await proving.try_test(bench, tree, finding.location, test)
        if not before.conclusion.proofs:
            said = f"{before.conclusion.summary} {before.conclusion.reason}".strip()
            raise CervelloError(f"The stored test no longer shows the defect. {said} Verify the finding again.")
        proposal, patch, after = await _working_patch(engine, bench, tree, finding, before, model, on_progress)
    file = (output or engine.store.directory / "fixes" / f"{digest(finding.id, patch)[:8]}.patch").absolute()
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(patch)
    explanation = one_line(mask_text(proposal.explanation))
    apply = f"git apply {shlex.quote(str(file))}"
    summary = "With this patch the test passes; without it, it fails. The project's other tests were not run."
    details = {"fix": explanation, "patch": decode(patch), "apply": apply}
    evidence = Evidence("test", summary, after.command, after.exit_code, after.output, details=details)
    finding = verifying.add_evidence(engine, given, evidence)
    notices = _notices(engine, file, patch, test.path)
    return Fix(finding, explanation, decode(patch), file, before.attempt, after, apply, notices)


async def _working_patch(
    engine: Engine,
    bench: Bench,
    tree: Tree,
    finding: Finding,
    before: Trial,
    model: Model,
    on_progress: verifying.Progress,
) -> tuple[Proposal, bytes, Attempt]:
    retriever, room = context.retriever(engine, tree.checkpoint), await writing.room(model, "fix")
    told = await asyncio.to_thread(briefing.brief, finding, tree, retriever, room, with_example=False)
    editable = {path for path in told.paths if not is_test(path)} | {finding.location.path}
    rejected, reason = None, ""
    for _ in range(_TRIES):
        on_progress(f"Asking {model.name} for {'another' if rejected else 'a'} patch")
        proposal = await patching.propose(model, told.text, before.test, before.attempt.output, rejected)
        try:
            files = patching.edited(tree, editable - {before.test.path}, proposal.edits)
            on_progress("Running the test with the patch")
            patch, after = await _try_patch(engine, bench, tree, before, files)
            return proposal, patch, after
        except BadPatchError as error:
            reason = str(error)
            rejected = proposal, reason
    raise CervelloError(f"The model's patch did not work, twice. Mend it by hand, or try a stronger model.\n{reason}")


async def _try_patch(
    engine: Engine, bench: Bench, tree: Tree, before: Trial, files: dict[str, bytes]
) -> tuple[bytes, Attempt]:
    test = before.test
    # git would refuse to add a file that the owner has, and a masked copy is not their test.
    ships = not (engine.repo.root / test.path).exists() and "[masked" not in test.source
    async with laid_out(tree.write) as directory:
        patch = patching.patch_of(directory, files | ({test.path: test.source.encode()} if ships else {}))
        for path, content in files.items():
            write_file(directory, path, content)
        after = await bench.run(directory, test)
    verdict, why = compare(after, test)
    if verdict != "good":
        raise BadPatchError(f"With it, {why}.\n{after.output}")
    if lost := before.attempt.passing - after.passing:
        raise BadPatchError(f"With it, {', '.join(sorted(lost))} no longer passes.\n{after.output}")
    return patch, after


def _check_output(output: Path) -> None:
    if output.exists() and not output.read_bytes().startswith(b"diff --git "):
        raise CervelloError(f"{output} exists, and is not a patch. Choose another --output.")


def _notices(engine: Engine, file: Path, patch: bytes, test_path: str) -> tuple[str, ...]:
    notices = []
    if b"\nnew file mode " not in patch:
        notices.append(f"The regression test, {test_path}, is not in the patch: you have your own copy.")
    try:
        # With --check it only reads.
        run_git(engine.repo.root, "apply", "--check", str(file), settings=engine.repo.filters_off)
    except GitError:
        notices.append("The patch fits the change as it was reviewed, but your working tree has moved on since.")
    return tuple(notices)
