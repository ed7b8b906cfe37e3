"""Times context retrieval, and the carrying of findings from one checkpoint to the next."""

import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.make_big_repo import make_repo
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.finding import Claim, Location
from cervello_tui.domain.run import Run
from cervello_tui.engine import carrying, changes, context, findings, recording
from cervello_tui.engine.core import Engine
from cervello_tui.git.runner import fixed_identity, run_git

FILES, METHODS, EDITED_FILES, REPEATS = 5000, 25, 10, 5
WORDS = ("order", "user", "cache", "token", "batch", "report", "route", "invoice", "ledger", "stock", "price", "queue")
VERBS = ["get", "load", "parse", "merge", "check", "render", "store", "fetch", "build", "close"]
Row = tuple[str, str, float]


def method(index: int, number: int) -> str:
    """Some names are in every file, as `get` is in a real project, and the rest are rare."""
    return VERBS[number] if number < 3 else f"{VERBS[number % len(VERBS)]}_{WORDS[number % len(WORDS)]}_{index}"


def path_of(index: int) -> str:
    return f"app/area_{index // 50}/{WORDS[index % len(WORDS)]}_{index}.py"


def module(index: int, edited: bool) -> str:
    """A class of about 200 lines that imports and calls six others. Editing it adds two lines to each method."""
    rng = random.Random(index)
    others = [(index + rng.choice((1, 1, 50)) * rng.randint(1, 40)) % FILES for _ in range(6)]
    lines = [f"from {path_of(other)[:-3].replace('/', '.')} import Service{other}" for other in others]
    lines += ["", "", f"class Service{index}:"]
    for number in range(METHODS):
        calls = [
            f"        {rng.choice(WORDS)} = Service{other}().{method(other, rng.randrange(METHODS))}(key)"
            for other in rng.choices(others, k=6)
        ]
        lines += [f"    def {method(index, number)}(self, key):", f'        """{" ".join(rng.sample(WORDS, 5))}."""']
        lines += [*calls[: 6 if edited else 4], "        return key", ""]
    return "\n".join(lines)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def retrieval(root: Path) -> Iterator[Row]:
    for index in range(FILES):
        (root / path_of(index)).parent.mkdir(parents=True, exist_ok=True)
        (root / path_of(index)).write_text(module(index, edited=False))
    for command in ("init --quiet", "add --all", "commit --quiet --message Base", "repack -adq"):
        run_git(root, *command.split(), env=fixed_identity("Bench", 1_700_000_000))
    for index in range(0, FILES, FILES // EDITED_FILES):
        (root / path_of(index)).write_text(module(index, edited=True))
    engine = Engine.open(root)
    checkpoint = changes.capture(engine, ChangeSpec())
    size = f"{sum(file.added or 0 for file in checkpoint.files)} changed lines, {FILES:,} files"
    (root / path_of(0)).write_text(f"# An edit\n{module(0, edited=True)}")
    edited = changes.capture(engine, ChangeSpec())

    def retrieve(checkpoint: Checkpoint, store: int) -> None:
        # A new retriever each time, as a new command has: only the cache on disk is shared.
        own = Engine(engine.repository, root.with_name(f"store-{store}"))
        lines = {file.path: file.diff.changed_lines for file in checkpoint.included}
        assert context.retriever(own, checkpoint).for_lines(lines, 8000)

    for name, change in (("empty cache", checkpoint), ("repeated", checkpoint), ("after a small edit", edited)):
        seconds = [timed(partial(retrieve, change, store)) for store in range(REPEATS)]
        yield f"Retrieval, {name}", size, statistics.median(seconds)


def record(engine: Engine, checkpoint: Checkpoint, per_file: int, title: str, reviewer: str) -> None:
    claims = [
        Claim(location=Location(file.path, line, line), category="logic", severity="minor", title=f"{title} {number}")
        for file in checkpoint.included
        for lines in [sorted(file.diff.added_lines)]
        for number in range(per_file)
        for line in [lines[-1 - number % len(lines)]]
    ]
    run = Run(checkpoint.id, reviewer, "complete", tuple(checkpoint.by_path))
    recording.record(engine, checkpoint, run, claims)


def identity(root: Path) -> Iterator[Row]:
    make_repo(root, 500, 50_000, 0)
    engine = Engine.open(root)

    def after_edit() -> Checkpoint:
        file = min(root.glob("src/*/*.py"))
        file.write_text(f"# An edit\n{file.read_text()}")
        return changes.capture(engine, ChangeSpec())

    def listing(checkpoint: Checkpoint) -> None:
        carrying.forget()
        assert len(findings.of_change(engine, checkpoint)) == 1000

    first = after_edit()
    yield "Record findings", "100,000 on 500 files", timed(partial(record, engine, first, 200, "Old", "tool"))
    record(engine, after_edit(), 0, "", "tool")
    record(engine, after_edit(), 2, "The value may be None", "tool")
    size = "1,000 on 500 files, 100,000 stored"
    again = after_edit()
    yield (
        "Record findings that are raised again",
        size,
        timed(partial(record, engine, again, 2, "It may be None", "tool")),
    )
    for name, checkpoint in (("List a change's findings", again), ("List them after an edit", after_edit())):
        yield name, size, statistics.median(timed(partial(listing, checkpoint)) for _ in range(REPEATS))


def main() -> None:
    print("| Task | Size | Milliseconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (retrieval, identity):
            for name, size, seconds in measure(Path(scratch, measure.__name__)):
                print(f"| {name} | {size} | {seconds * 1000:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
