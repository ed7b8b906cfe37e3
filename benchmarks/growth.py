"""How each command's and MCP tool's time and memory grow with ten times the input.

    python -m benchmarks.growth [reviews] [findings] [agents] [hooks] [prelabels] [proofs] [history] [cases] [big_case]
                                [listings]

Each group builds its input at `scale` 1 and 10, and asserts that every operation did its whole job. The model is a
loopback server that answers at once, and raises one finding in each file.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.make_big_repo import make_repo
from benchmarks.meter import REPEATS, Measured, Meter
from tests.support import cases as small_corpus
from tests.support import histories
from tests.support.model_server import Call, ModelServer, made_up

TARGET = 12
#: The change, at scale 1.
FILES, LINES, FINDINGS = 50, 5_000, 1_000
CHANGE = f"{FILES} files, {LINES:,} changed lines"
WITH_FINDINGS = f"{CHANGE}, {FINDINGS:,} findings"
JSON = "--format=json"
MODEL = "anthropic:claude-haiku-5-5"
# The cap is no part of what is measured.
WITH_MODEL = (f"--model={MODEL}", "--max-cost=1000")
DEFECT = "def total(prices):\n    return sum(prices[1:])\n"
PROOF = "from shop import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
FIX = {"explanation": "Count the first price too.", "edits": [{"path": "shop.py", "old": "[1:]", "new": ""}]}

#: The operation, its input at scale 1, and its cost.
Rows = Iterator[tuple[str, str, Measured]]


def reviews(meter: Meter, scale: int) -> Rows:
    _change(meter, scale)
    files = FILES * scale
    yield "`review`, static checks", CHANGE, (done := meter.cervello("review", JSON))
    assert len(_json(done)["files"]) == files
    meter.empty_store()
    yield "`review --preview`", CHANGE, (done := meter.cervello("review", "--preview", *WITH_MODEL))
    assert done.output.count('kind="diff"') >= files
    meter.empty_store()
    yield "`review`, with a model", CHANGE, (done := meter.cervello("review", *WITH_MODEL, JSON))
    assert len(_json(done)["findings"]) >= files


def findings(meter: Meter, scale: int) -> Rows:
    total, labels = FINDINGS * scale, meter.folder / "labels.jsonl"
    yield "`import`", WITH_FINDINGS, (done := meter.cervello("import", _change(meter, scale), JSON))
    assert _json(done)["imported"] == total
    first = _json(done)["findings"][0]
    id, place = first["id"], "{path}:{start_line}".format(**first["location"])
    yield "`findings`", WITH_FINDINGS, (done := meter.cervello("findings"))
    assert done.output.count(".py:") == total
    yield "`findings --format sarif`", WITH_FINDINGS, (done := meter.cervello("findings", "--format=sarif"))
    assert sum(len(run["results"]) for run in _json(done)["runs"]) == total
    yield "`explain`", WITH_FINDINGS, (done := meter.cervello("explain", id))
    assert place in done.output
    yield "`doctor`", WITH_FINDINGS, (done := meter.cervello("doctor", JSON))
    assert {check["name"]: check["state"] for check in _json(done)["checks"]}["store"] == "ok"
    meter.once("labels", "export", labels)
    for verb in ("confirm", "dismiss"):
        yield f"`{verb}`", WITH_FINDINGS, (done := meter.cervello(verb, id))
        assert f"{verb}ed: " in done.output
    yield "`label`", WITH_FINDINGS, (done := meter.cervello("label", id, "real", JSON))
    assert _json(done)["label"] == "real"
    yield "`missed`", WITH_FINDINGS, (done := meter.cervello("missed", place))
    assert f"missed defect at {place}" in done.output
    _label_all(labels)
    meter.empty_store()
    labelled = f"{FINDINGS:,} labelled findings"
    yield "`labels import`", labelled, meter.cervello("labels", "import", labels)
    yield "`labels export`", labelled, (done := meter.cervello("labels", "export", "-"))
    assert done.output.count("owner@example.com") == total
    yield "`stats`", labelled, (done := meter.cervello("stats", JSON))
    assert _json(done)["reviewers"][0]["real"] == total // 2


def agents(meter: Meter, scale: int) -> Rows:
    id = _json(meter.once("import", _change(meter, scale), JSON))["findings"][0]["id"]
    yield "MCP `review`", WITH_FINDINGS, (done := meter.tool("review"))
    assert (_json(done)["outcome"], _json(done)["file_count"]) == ("complete", FILES * scale)
    yield "MCP `findings`", WITH_FINDINGS, (done := meter.tool("findings"))
    assert _json(done)["total"] == FINDINGS * scale
    yield "MCP `explain`", WITH_FINDINGS, (done := meter.tool("explain", id=id))
    assert _json(done)["code"]
    for verb in ("confirm", "dismiss"):
        yield f"MCP `{verb}`", WITH_FINDINGS, (done := meter.tool(verb, id=id, reason=f"Why to {verb}"))
        assert f"Why to {verb}" in done.output
    yield "MCP `verify`", CHANGE, (done := meter.tool("verify", id=_seeded_defect(meter), test_source=PROOF))
    assert _json(done)["status"] == "verified_defect"


def hooks(meter: Meter, scale: int) -> Rows:
    meter.once("import", _change(meter, scale))
    pushed = f"refs/heads/change {_commit(meter, 'change')} refs/heads/change {_commit(meter, 'main')}\n"
    meter.once("hook", "install", "stop")
    yield "`hook stop`", WITH_FINDINGS, (done := meter.cervello("hook", "stop", stdin="{}"))
    assert _json(done)["decision"] == "block"
    yield "`hook pre-push`", WITH_FINDINGS, (done := meter.cervello("hook", "pre-push", stdin=pushed, status=1))
    assert " open findings at or above major" in done.output


def prelabels(meter: Meter, scale: int) -> Rows:
    """Fewer findings than elsewhere, since each is a call."""
    grew = f"{CHANGE}, 30 findings"
    meter.once("import", _change(meter, scale, 30))
    yield "`prelabel`", grew, (done := meter.cervello("prelabel", f"--labeler={MODEL}", "--max-cost=1000", JSON))
    assert _json(done)["prelabelled"] == 30 * scale
    yield "`prune`, one change", grew, meter.cervello("prune", "--older-than=0")
    assert not _json(meter.once("findings", "--all", JSON))["findings"]


def proofs(meter: Meter, scale: int) -> Rows:
    _change(meter, scale)
    id, test = _seeded_defect(meter), meter.folder / "test_total.py"
    test.write_text(PROOF)
    yield "`verify`", CHANGE, (done := meter.cervello("verify", id, "--test", test, JSON))
    assert _json(done)["status"] == "verified_defect"
    yield "`fix`", CHANGE, (done := meter.cervello("fix", id, *WITH_MODEL, JSON))
    assert _json(done)["after"]["exit_code"] == 0


def history(meter: Meter, scale: int) -> Rows:
    commits, culprit, last = 5_000 * scale, 1_234 * scale, 10 * scale
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", meter.repo], check=True)
    ids = histories.build(meter.repo, histories.line(commits), lambda n: {"n": f"{n}\n", "shop.py": f"print(m{n})\n"})
    done = meter.cervello("bisect", ids[0], JSON, "--", "sh", "-c", f"read n < n; test $n -lt {culprit}")
    yield "`bisect`", "5,000 commits", done
    assert _json(done)["first_bad"] == ids[culprit]
    yield "`review --last`", "10 commits", (done := meter.cervello("review", f"--last={last}", JSON))
    assert len(_json(done)["findings"]) == last
    yield "`prune`", "10 checkpoints", (done := meter.cervello("prune", "--older-than=0", JSON))
    assert len(_json(done)["checkpoints"]) >= last


def cases(meter: Meter, scale: int) -> Rows:
    total, corpus = 5 * scale, small_corpus.write_corpus(meter.repo)
    first = corpus / "cases/dev/first"
    for number in range(total):
        (copy := first.with_name(f"copy-{number}")).mkdir()
        for name in ("case.toml", "change.patch"):
            (copy / name).write_text((first / name).read_text().replace("VERSION = 0", f"VERSION = {number}"))
    chosen = ("--corpus", corpus, "--case=copy-*")
    yield "`eval run`", "5 cases", (done := meter.cervello("eval", "run", *chosen, *WITH_MODEL, JSON))
    assert len(_json(done)["compared"]) == total
    yield "`eval report`", "5 cases", (done := meter.cervello("eval", "report", JSON))
    assert _json(done)["configurations"][0]["quality"]["runs"]["complete"] == total
    yield "`eval retrieval`", "5 cases", (done := meter.cervello("eval", "retrieval", *chosen, JSON))
    assert len(_json(done)["outside_tokens"]) == total


def big_case(meter: Meter, scale: int) -> Rows:
    defects, labels, grew = 10 * scale, meter.folder / "labels.jsonl", f"{CHANGE}, 10 defects"
    meter.once("import", _change(meter, scale, 20))
    meter.once("labels", "export", labels)
    _label_all(labels)
    meter.once("labels", "import", labels)
    yield "`eval add`", grew, (done := meter.cervello("eval", "add", JSON))
    # Two findings on neighbouring lines make one defect.
    assert 0.9 * defects <= _json(done)["defects"] <= defects
    done = meter.cervello("eval", "run", "--corpus=own", "--strategy=diff", *WITH_MODEL, JSON)
    yield "`eval run`, one case", grew, done
    assert _json(done)["configurations"][0]["quality"]["claims"] >= FILES * scale
    yield "`eval report`, one case", grew, (done := meter.cervello("eval", "report", JSON))
    assert _json(done)["configurations"][0]["quality"]["claims"] >= FILES * scale


def listings(meter: Meter, scale: int) -> Rows:
    total, corpus = 2 * scale, small_corpus.write_corpus(meter.folder / "cases")
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", meter.repo], check=True)
    ids = histories.build(meter.repo, histories.line(200), lambda n: {"n": f"{n}\n"})
    for culprit in range(1, total + 1):
        meter.once("bisect", ids[0], "--", "sh", "-c", f"read n < n; test $n -lt {culprit}")
        meter.once("eval", "run", "--corpus", corpus, "--case=first", "--strategy=diff", *WITH_MODEL)
    yield "`bisect --list`", "2 bisects", (done := meter.cervello("bisect", "--list", JSON))
    assert len(_json(done)["bisects"]) == total
    yield "`eval list`", "2 evaluations", (done := meter.cervello("eval", "list", JSON))
    assert len(_json(done)["evaluations"]) == total


def _change(meter: Meter, scale: int, findings: int = FINDINGS) -> Path:
    """Make the repository, and return its findings as a SARIF file."""
    return make_repo(meter.repo, FILES * scale, LINES * scale, findings * scale)


def _seeded_defect(meter: Meter) -> str:
    (meter.repo / "shop.py").write_text(DEFECT)
    return str(_json(meter.once("missed", "shop.py:2", JSON))["id"])


def _commit(meter: Meter, name: str) -> str:
    return subprocess.check_output(["git", "rev-parse", name], cwd=meter.repo, text=True).strip()


def _json(done: Measured) -> Any:
    return json.loads(done.output)


def _label_all(path: Path) -> None:
    """Call every other finding in a label file real, and the rest false."""
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    for number, row in enumerate(row for row in rows if "location" in row):
        row["labels"] = [{"by": "owner@example.com", "kind": "owner", "label": ("real", "false_positive")[number % 2]}]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def _answer(call: Call) -> object:
    return FIX if "edits" in call.schema.get("properties", {}) else made_up(call)


def _cells(low: float, high: float) -> str:
    growth = f"{high / low:.1f}×"
    return f"{low:,.0f} | {high:,.0f} | {f'**{growth}**' if high / low > TARGET else growth}"


GROUPS = {
    group.__name__: group
    for group in (reviews, findings, agents, hooks, prelabels, proofs, history, cases, big_case, listings)
}


def main(names: list[str]) -> None:
    print(f"A command is the median of up to {REPEATS} runs. An MCP tool is its server's first call.\n")
    print("| Operation | What grows, at 1× | 1×, ms | 10×, ms | Growth | 1×, MiB | 10×, MiB | Growth |")
    print("|---|---|" + "--:|" * 6)
    for group in (GROUPS[name] for name in names or GROUPS):
        with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
            server.answer = _answer
            env = server.environment | {"XDG_DATA_HOME": scratch}
            once, tenfold = (group(Meter(Path(scratch, str(scale)), env), scale) for scale in (1, 10))
            for (name, grew, low), (_, _, high) in zip(once, tenfold, strict=True):
                times, memory = _cells(low.seconds * 1000, high.seconds * 1000), _cells(low.mebibytes, high.mebibytes)
                print(f"| {name} | {grew} | {times} | {memory} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
