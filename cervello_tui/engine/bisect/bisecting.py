"""Starting, running, resuming and stopping a bisection."""

import asyncio
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cervello_tui.bisect import belongings, wording
from cervello_tui.bisect.history import History
from cervello_tui.bisect.live import RUNNING_ALREADY, Channel
from cervello_tui.bisect.runner import Runner
from cervello_tui.bisect.search import Search
from cervello_tui.bisect.workspace import Candidate, Tried, Workspace
from cervello_tui.domain.bisection import Bisection, Conclusion, Observation, Plan, Result
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.text import decode, digest
from cervello_tui.engine.core import Engine
from cervello_tui.git.repository import Commit
from cervello_tui.retrieval.names import is_test
from cervello_tui.sandbox import bubblewrap
from cervello_tui.store import bisections

MAX_COMMITS = 500_000
_PUBLISH_SECONDS = 0.1
_TEST_SECONDS = 60


def begin(engine: Engine, plan: Plan, *, fresh: bool = False) -> Bisection:
    """Store a new bisection, or find the unfinished one with the same ends and the same test."""
    return _open(engine, plan, engine.repo.commit_id(plan.good), engine.repo.commit_id(plan.bad), fresh=fresh)


def resumed(engine: Engine, bisection: Bisection) -> Bisection:
    """The same commits, wherever their names have moved. If the test was edited since, it starts again."""
    if bisection.conclusion:
        return bisection
    good, bad = map(engine.repo.commit_id, (bisection.good, bisection.bad))
    return _open(engine, bisection.plan, good, bad, fresh=False)


def _open(engine: Engine, plan: Plan, good: str, bad: str, *, fresh: bool) -> Bisection:
    _check_range(engine, plan, good, bad)
    own = _belongings(engine, plan)
    asked = (plan.command, plan.finding, plan.directory, plan.carry, plan.repeat, plan.timeout, plan.mounts)
    key = digest(good, bad, asked, own.fingerprint)
    earlier = None if fresh else bisections.latest_with_key(engine.store, key)
    if earlier and not earlier.conclusion:
        if channel(engine, earlier).running:
            raise CervelloError(RUNNING_ALREADY)
        bisection = replace(earlier, plan=plan, problem="")
    else:
        bisection = Bisection(plan, good, bad, key, notices=own.notices)
    bisections.save(engine.store, bisection)
    return bisection


def _check_range(engine: Engine, plan: Plan, good: str, bad: str) -> None:
    repo = engine.repo
    base = repo.merge_base(good, bad)
    if good == bad:
        raise CervelloError(f"{plan.good} and {plan.bad} are the same commit. Choose an older GOOD.")
    if base == bad:
        raise CervelloError(
            f"BAD ({plan.bad}) is an ancestor of GOOD ({plan.good}). Give the older, passing one first."
        )
    if not base:
        cure = "This clone is shallow: try `git fetch --unshallow`." if repo.shallow else "Choose an ancestor as GOOD."
        raise CervelloError(f"{plan.good} and {plan.bad} share no history. {cure}")
    if int(repo.read("rev-list", "--count", f"--max-count={MAX_COMMITS + 1}", bad, f"^{good}", "--")) > MAX_COMMITS:
        raise CervelloError(f"The range has more than {MAX_COMMITS:,} commits, the limit. Choose a newer GOOD.")


def _belongings(engine: Engine, plan: Plan) -> belongings.Belongings:
    if plan.finding:
        # The sandbox brings the test and the dependencies itself, and must see no file of the working tree.
        return belongings.Belongings(engine.repo.root, (), (), (), "", ())
    return belongings.find(engine.repo, plan)


def history(engine: Engine, bisection: Bisection) -> tuple[History, list[Commit]]:
    """The graph, and the commits of the range, oldest first."""
    good, bad = bisection.good, bisection.bad
    commits = engine.repo.commits("--topo-order", "--reverse", bad, f"^{good}")
    bases = engine.repo.read("merge-base", "--all", good, bad).decode().split()
    return History({commit.id: commit.parents for commit in commits}, good, bad, bases), commits


def channel(engine: Engine, bisection: Bisection) -> Channel:
    return Channel(engine.store_directory, bisection.id)


def stop(engine: Engine, bisection: Bisection) -> None:
    """Ask a bisection to stop, whichever process runs it."""
    channel(engine, bisection).ask_to_stop()


async def run(
    engine: Engine,
    bisection: Bisection,
    on_round: Callable[[Search], object] = lambda _: None,
    on_observed: Callable[[Observation], object] = lambda _: None,
) -> Bisection:
    """Run until it concludes, or until `stop`. Whatever ends it, every finished observation is stored."""
    live, plan = channel(engine, bisection), bisection.plan
    no_mounts = bubblewrap.mount_problem() if plan.mounts else "leave out --no-mounts."
    with live.held() as scratch:
        # This write tells a workbench to look, now that the run can be seen.
        bisections.save(engine.store, bisection)
        earlier = bisections.observations(engine.store, bisection.id)
        search = Search(history(engine, bisection)[0], plan.jobs, plan.repeat, earlier, can_seal=not no_mounts)

        def keep(observation: Observation) -> None:
            bisections.observe(engine.store, bisection.id, observation)
            on_observed(observation)

        try:
            workspace = Workspace(engine.repo, plan, _belongings(engine, plan), scratch, mounts=not no_mounts)
            check = partial(_run_finding, engine, plan) if plan.finding else workspace.run
            conclusion = await _published(Runner(plan, search, workspace, check, on_round, keep), live)
        except (CervelloError, OSError) as error:
            bisection = replace(bisection, problem=str(error))
        else:
            problem = wording.problem(conclusion, plan, search, no_mounts) if conclusion else ""
            bisection = replace(bisection, conclusion=conclusion, problem=problem)
            bisection = replace(bisection, notices=(*bisection.notices, *_only_tests_changed(engine, bisection)))
        bisections.save(engine.store, bisection)
    return bisection


def _only_tests_changed(engine: Engine, bisection: Bisection) -> list[str]:
    """The first commit to fail is often the one that added the test, long after the defect."""
    if not bisection.first_bad or bisection.plan.finding:
        return []
    listed = engine.repo.read("diff-tree", "-z", "-r", "--name-only", "--no-commit-id", bisection.first_bad, "--")
    paths = decode(listed).split("\0")[:-1]
    if not paths or not all(map(is_test, paths)):
        return []
    return [
        "This commit changes only tests, so the defect that they show may be older. "
        f"To run today's test at every commit, add --with {shlex.quote(paths[0])}."
    ]


async def _published(runner: Runner, live: Channel) -> Conclusion | None:
    """Run it where others can watch. None if one of them stopped it."""
    running = asyncio.create_task(runner.run())
    shown = runner.workers[:]
    try:
        while not running.done() and not live.asked_to_stop:
            await asyncio.wait([running], timeout=_PUBLISH_SECONDS)
            if runner.workers != shown:
                live.publish(shown := runner.workers[:])
    finally:
        running.cancel()
        await asyncio.wait([running])
    return None if running.cancelled() else running.result()


async def _run_finding(engine: Engine, plan: Plan, candidate: Candidate, on_output: Callable[[bytes], object]) -> Tried:
    from cervello_tui.engine import findings, verifying

    finding, timeout = findings.get(engine, plan.finding or ""), plan.timeout or _TEST_SECONDS
    judged = await verifying.judge_candidate(engine, finding, candidate.tree, timeout=timeout, on_output=on_output)
    results: dict[str, Result] = {"good": "pass", "bad": "fail", "skip": "skip"}
    return Tried(results[judged.verdict], judged.exit_code, f"{judged.output}\n{judged.reason}".strip())
