"""How long `verify` takes, and whether it tells the corpus's reproductions from copies that prove nothing."""

import ast
import asyncio
import os
import statistics
import sys
import tempfile
import time
import venv
from pathlib import Path

from cervello_tui.domain.change import ChangeSpec
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.domain.run import Run
from cervello_tui.engine import changes, recording, verifying
from cervello_tui.engine.core import Engine
from cervello_tui.evaluation import corpus, layout
from cervello_tui.reproduce import toolchains
from cervello_tui.sandbox import confined
from cervello_tui.sandbox.job import Job

REPEATS = 3
PROOF = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"


async def verified(root: Path, location: Location, test: Path) -> tuple[bool, float]:
    engine = Engine.open(root)
    checkpoint = changes.capture(engine, ChangeSpec())
    claim = Claim(location=location, category="logic", severity="major", title=test.name)
    (finding,) = recording.record(engine, checkpoint, Run(checkpoint.id, "benchmark", "complete"), [claim])
    started = time.perf_counter()
    finding = await verifying.verify(engine, finding, test=test)
    return finding.evidence[-1].status == "verified_defect", time.perf_counter() - started


def hollowed(source: str) -> str:
    """The same tests, which run the same code, and then fail whatever it did."""
    tree = ast.parse(source)
    for function in tree.body:
        if isinstance(function, ast.FunctionDef) and function.name.startswith("test"):
            attempt = ast.parse("try: pass\nexcept BaseException: pass\nassert False").body
            attempt[0].body = function.body  # type: ignore[attr-defined]
            function.body = attempt
    return ast.unparse(tree)


async def on_corpus(scratch: Path) -> None:
    real, hollow = [], []
    for source in corpus.load(corpus.built_in()):
        if source.codebase:
            await layout.lay_out(source, root := scratch / source.case.id)
            for entry in source.file.defects:
                if entry.reproduction:
                    test = source.folder / entry.reproduction
                    real.append(await verified(root, entry.location, test))
                    (copy := scratch / "hollow.py").write_text(hollowed(test.read_text()))
                    hollow.append(await verified(root, entry.location, copy))
    for name, results in (("The corpus's reproductions", real), ("The same, ending in `assert False`", hollow)):
        row(name, results)


async def on_size(scratch: Path, files: int) -> None:
    root = scratch / f"files-{files}"
    (root / "modules").mkdir(parents=True)
    for number in range(files - 1):
        (root / f"modules/m{number}.py").write_text(f"def f{number}(x):\n    return x + {number}\n" * 50)
    (root / "shop.py").write_text("def total(prices):\n    return sum(prices)\n")
    layout.commit_base(root)
    (root / "shop.py").write_text("def total(prices):\n    return sum(prices[1:])\n")
    (test := scratch / "proof.py").write_text(PROOF)
    row(
        f"A project of {files:,} files", [await verified(root, Location("shop.py", 2, 2), test) for _ in range(REPEATS)]
    )


def row(name: str, results: list[tuple[bool, float]]) -> None:
    proofs, seconds = zip(*results, strict=True)
    print(f"| {name} | {sum(proofs)} of {len(proofs)} | {statistics.median(seconds):.2f} |", flush=True)


async def main(scratch: Path) -> None:
    if problem := confined.problem():
        sys.exit(problem)
    # pytest alone: a project's plugins add their own start-up time.
    venv.create(scratch / "python", symlinks=True)
    toolchains.copy_packages(toolchains.own_pytest(), next(scratch.glob("python/lib/*/site-packages")))
    os.environ["PATH"] = f"{scratch / 'python/bin'}:{os.environ['PATH']}"
    os.environ["CERVELLO_CONFIG"] = str(scratch / "config.toml")
    os.environ.pop("CERVELLO_STORE", None)
    print("| Test | Verified | Median seconds, with the base if verified |\n|---|---|---|")
    await on_corpus(scratch)
    for files in (500, 5_000):
        await on_size(scratch, files)
    (empty := scratch / "empty").mkdir()
    starts = [(await confined.run(Job(("true",), empty, empty)))[0].seconds for _ in range(20)]
    print(f"\nThe sandbox itself starts and ends in {statistics.median(starts) * 1000:.0f} ms.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder).resolve()))
