"""What the CLI and the tab say about a bisection."""

from cervello_tui.bisect.search import Search
from cervello_tui.domain.bisection import Bisection, Conclusion, Ending, Plan, Purpose, Result
from cervello_tui.domain.text import count
from cervello_tui.stats.wording import duration

RESULTS: dict[Result, str] = {
    "pass": "good",
    "fail": "bad",
    "skip": "untestable",
    "timeout": "timed out",
    "abort": "aborted",
}
RERUNS: dict[Purpose, str] = {"confirm": "alone", "sealed": "sealed"}
_REFUSALS: dict[Ending, str] = {
    "bad_passes": "BAD passes",
    "good_fails": "GOOD fails",
    "untestable_end": "untestable end",
    "fixed_elsewhere": "BAD lacks a fix",
    "flaky": "flaky",
}
_NO_MOUNTS = (
    "Candidates ran in plain clones, without mounts. There, a command that reaches the real working tree, by its path "
    "or through an editable install, tests the same code every time. Use relative paths, and set PYTHONPATH=src:. "
    "for an editable install."
)


def outcome(bisection: Bisection, running: bool) -> str:
    """In a word or two."""
    if not bisection.conclusion:
        return "running" if running else "stopped"
    if bisection.first_bad:
        return f"found {bisection.first_bad[:8]}"
    return _REFUSALS.get(bisection.conclusion.ending) or count(len(bisection.candidates), "candidate")


def effort(commits: int, runs: int, rounds: list[float]) -> str:
    """`rounds` holds the seconds that each took."""
    return (
        f"{count(commits, 'commit')} · {count(runs, 'run')} in {count(len(rounds), 'round')} · {duration(sum(rounds))}"
    )


def problem(conclusion: Conclusion, plan: Plan, search: Search, no_mounts: str | None) -> str:
    """Why no single commit is named: the cause, then the cure. `no_mounts` says why there were none."""
    commit = conclusion.commits[0]
    latest = {seen.commit: seen for seen in search.observations}
    last, at_bad = latest.get(commit), latest.get(search.history.bad)
    ran = "runs out of time" if last and last.result == "timeout" else f"exits {last.exit_code if last else ''}"
    unmounted = f"\n{_NO_MOUNTS} Or allow mounts: {no_mounts}" if no_mounts and not plan.finding else ""
    match conclusion.ending:
        case "found":
            return ""
        case "ambiguous":
            others = count(len(conclusion.commits) - 1, "commit")
            return (
                f"{commit[:8]} fails, but {others} before it cannot be judged, so any of these could be the first. "
                "Make the command work there, or read them."
            )
        case "bad_passes":
            return (
                f"BAD ({plan.bad}) passes, so there is nothing to find. If the failure is in uncommitted code, commit "
                f"it; if it is in an edited test, add --with PATH; if it comes and goes, add --repeat.{unmounted}"
            )
        case "good_fails" if last and last.exit_code == 127:
            return (
                f"GOOD ({plan.good}) does not pass: the command, or a program that it runs, is not found there. Check "
                "its spelling and activate its environment. If it is a script that GOOD lacks, add --with PATH."
            )
        # Test runners keep 1 for a failed test, and use higher codes for a mistake in the command.
        case "good_fails" if last and at_bad and last.exit_code == at_bad.exit_code not in (None, 1):
            return (
                f"GOOD ({plan.good}) does not pass: the command {ran} there, as it does at BAD. Check the command. "
                f"If it is right, choose another GOOD, or add --with PATH for a file that it needs.{unmounted}"
            )
        case "good_fails":
            return (
                f"GOOD ({plan.good}) does not pass: the command {ran} there. Choose another GOOD, or, if the test "
                f"needs a file that GOOD lacks or git ignores, add --with PATH.{unmounted}"
            )
        case "untestable_end":
            cure = "Raise --timeout" if last and last.result == "timeout" else "Choose another"
            return f"GOOD and BAD must both be testable, and {commit[:8]} is not. {cure}."
        case "fixed_elsewhere":
            return (
                f"{commit[:8]}, which GOOD and BAD share, fails too. Nothing broke on the way to BAD: "
                f"it lacks a fix that {plan.good} has. Merge that fix, or choose a GOOD from before {commit[:8]}."
            )
        case "flaky":
            return (
                f"{commit[:8]} both passed and failed, each time on its own, so no commit is blamed. "
                f"If the test is flaky, try --repeat {max(10, plan.repeat * 2)}."
            )


def notices(search: Search, bisection: Bisection) -> list[str]:
    """What the search has met that the user would not expect."""
    known, history = search.known, search.history
    said = []
    if known.disturbed:
        said.append("A commit gave another result beside other runs than alone, so commits are tested one at a time.")
    if known.hangs:
        said.append("BAD runs out of time, so a time-out counts as bad.")
    if history.good not in history.bases:
        bases = ", ".join(base[:8] for base in history.bases)
        said.append(f"GOOD is not an ancestor of BAD, so their merge base ({bases}) is tested too.")
    if bisection.conclusion and not bisection.candidates:
        return said
    if history.good in known.passing and known.confirmed.intersection(known.mended):
        said.append(f"{known.mended[-1][:8]} fails too, but that was mended later. The search is for the new failure.")
    if history.good in known.passing and (aside := known.excused - known.cleared):
        said.append(f"{count(len(aside), 'commit')} on another branch never had the code that passes.")
    codes = {seen.commit: seen.exit_code for seen in search.observations}
    culprit = bisection.first_bad
    if culprit and codes[culprit] and codes[history.bad] not in (None, codes[culprit]):
        said.append(
            f"The command exits {codes[culprit]} here but {codes[history.bad]} at BAD, so this may be another failure. "
            "If so, make the command exit 125 for it."
        )
    return said
