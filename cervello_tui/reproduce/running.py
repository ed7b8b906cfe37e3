"""Runs a reproduction on one version of the project, in the sandbox."""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from cervello_tui.checkpoint.tree import write_file
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.masking import mask_text
from cervello_tui.git.repository import Repository
from cervello_tui.reproduce.cited import Statement
from cervello_tui.reproduce.layout import laid_out, lend_version_files
from cervello_tui.reproduce.reproduction import Reproduction
from cervello_tui.reproduce.results import Attempt, read_report
from cervello_tui.reproduce.toolchains import Toolchain, copy_packages, installed
from cervello_tui.sandbox import confined
from cervello_tui.sandbox.job import Job, Limits

_HARNESS = Path(__file__).with_name("harness").resolve()
# A project's `addopts` may want a plugin that is missing, or spread the test over processes that we do not watch.
_PYTEST_OPTIONS = ("-q", "--tb=short", "-o", "addopts=")
# Without timings and addresses, equal runs give equal evidence, and a repair is not paid for twice.
_VARYING = re.compile(r" in \d+\.\d+s\b| \([\d.]+ms\)$|^ℹ duration_ms .*\n| at 0x[0-9a-f]{6,}", re.MULTILINE)
# pytest's headings fill 80 columns, which is more than the detail pane has.
_RULED = re.compile(r"^([=_!-])\1{3,} (.+) \1{4,}$", re.MULTILINE)


@dataclass(frozen=True)
class Bench:
    """What stays the same while a finding's tests run on several versions of the code."""

    repo: Repository
    toolchain: Toolchain
    cited_path: str
    limits: Limits = field(default_factory=Limits)

    async def run(
        self,
        tree: Path,
        test: Reproduction,
        statements: Sequence[Statement] = (),
        on_output: Callable[[bytes], object] | None = None,
    ) -> Attempt:
        """Add the test to `tree`, a scratch directory, and run it, watching these statements of the cited file."""
        write_file(tree, test.path, test.source.encode())
        lend_version_files(self.repo, tree)
        tools = self.toolchain
        async with laid_out(partial(copy_packages, tools.lent)) as lent:
            task = {
                "root": str(self.repo.root),
                "cited": self.cited_path,
                "test": test.path,
                "statements": statements,
                "lent": [str(folder) for folder in (tools.user_site, tools.lent and lent) if folder],
            }
            shown, arguments = self._arguments(test.path)
            job = Job(
                (str(tools.program), *arguments),
                tree,
                self.repo.root,
                readable=(_HARNESS, lent, *self._dependencies(tree)),
                path=(tools.program.parent,),
                env={"CERVELLO_TASK": json.dumps(task), "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
                limits=self.limits,
            )
            done, report = await confined.run(job, on_output)
        stopped = f"it timed out after {self.limits.seconds:g} s" if done.timed_out else done.stopped
        output = mask_text(_RULED.sub(r"\1\1\1 \2", _VARYING.sub("", done.output))).strip()
        return Attempt(shlex.join(shown), done.exit_code, output, *read_report(report), stopped)

    def _arguments(self, path: str) -> tuple[list[str], list[str]]:
        """The command as a person would type it, and the interpreter's real arguments, which add our harness."""
        path = f"./{path}" if path.startswith(("-", "@")) else path
        if self.toolchain.runner == "pytest":
            if "[" in path or "::" in path:
                raise CervelloError(
                    f"pytest cannot run {path}, since it reads `[` and `::` as a choice of tests. Move it."
                )
            options = [*_PYTEST_OPTIONS, path]
            harness = [str(_HARNESS / "run_pytest.py"), "-o", "console_output_style=classic"]
            return ["python", "-m", "pytest", *options], [*harness, *options]
        # Node reads the path as a pattern.
        pattern = re.sub(r"[\[*?{(]", r"[\g<0>]", path)
        harness = [
            f"--import={(_HARNESS / 'node_coverage.mjs').as_uri()}",
            *("--test-reporter=spec", "--test-reporter-destination=stdout"),
            *(f"--test-reporter={(_HARNESS / 'node_reporter.mjs').as_uri()}", "--test-reporter-destination=stdout"),
        ]
        return ["node", "--test", pattern], ["--test", *harness, pattern]

    def _dependencies(self, tree: Path) -> list[Path]:
        """What the tree itself holds is never covered by the working tree's version."""
        root, places = self.repo.root, list(self.toolchain.readable)
        if self.toolchain.runner == "node":
            packages = {Path(), *(file.parent.relative_to(tree) for file in tree.rglob("package.json"))}
            places += filter(None, (installed(self.repo, str(folder / "node_modules")) for folder in packages))
        return [
            place for place in places if not (place.is_relative_to(root) and (tree / place.relative_to(root)).exists())
        ]
