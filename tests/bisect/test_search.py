import random
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cervello_tui.bisect.search import Search
from cervello_tui.domain.bisection import Conclusion, Observation, result_of
from tests.support.histories import ancestors, build, descendants, history_of, line, tangle


def finish(history, judge, jobs=1, repeat=1, seconds=0.0, observations=()):
    """Drive a search to its end. `judge` gets a commit's number, and the numbers of its whole round."""
    search = Search(history, jobs, repeat, observations, can_seal=True)
    while not isinstance(step := search.select(), Conclusion):
        number, crowd = search.rounds + 1, [int(probe.commit) for probe in step if probe.purpose != "sealed"]
        assert 0 < len({probe.commit for probe in step}) == len(step) <= jobs
        assert number < 4 * len(history.parents) + 20
        for commit, purpose in step:
            result = judge(int(commit), [int(commit)] if purpose == "sealed" else crowd)
            search.record(Observation(commit, result, purpose, number, crowd == [int(commit)], seconds=seconds))
    return step.ending, [int(commit) for commit in step.commits], search


def truth(bad, skipped=()):
    return lambda commit, _=None: "skip" if commit in skipped else "fail" if commit in bad else "pass"


def scenario(seed, size):
    """A history, a GOOD that need not be an ancestor, a culprit, and some untestable commits."""
    chance = random.Random(seed)
    parents = tangle(size, seed)
    bad = len(parents) - 1
    parents.append([chance.randrange(bad // 2 + 1)])
    good = chance.choice([0, chance.randrange(bad // 2 + 1), bad + 1])
    inside = sorted(ancestors(parents, bad) - ancestors(parents, good))
    culprit = chance.choice(inside)
    share = chance.choice([0, 0.1, 0.4])
    return parents, good, bad, culprit, {commit for commit in inside[:-1] if chance.random() < share}


@settings(max_examples=250)
@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 8))
def test_the_culprit_is_named_or_among_the_candidates(seed, size, jobs):
    parents, good, bad, culprit, skipped = scenario(seed, size)
    ending, commits, _ = finish(history_of(parents, good, bad), truth(descendants(parents, culprit), skipped), jobs)
    assert culprit in commits
    assert set(commits[1:]) <= skipped
    assert ending == ("found" if len(commits) == 1 else "ambiguous")
    if not skipped & {culprit, *parents[culprit]}:
        assert commits == [culprit]


@pytest.mark.parametrize("seed", range(24))
def test_it_agrees_with_git_bisect(project, seed):
    parents, good, bad, culprit, skipped = scenario(seed, 25)
    judge = truth(descendants(parents, culprit), skipped)
    codes = {"pass": 0, "fail": 1, "skip": 125}
    ids = build(project.root, parents, lambda commit: {"check": f"exit {codes[judge(commit)]}\n"})
    project.git("bisect", "start", ids[bad], ids[good])
    subprocess.run(["git", "bisect", "run", "sh", "check"], cwd=project.root, capture_output=True)
    log = project.git("bisect", "log")
    gits = {ids.index(id) for id in re.findall(r"# (?:possible )?first .*?commit: \[(\w+)\]", log)}
    assert culprit in gits
    for jobs in (1, 3, 8):
        _, ours, _ = finish(history_of(parents, good, bad), judge, jobs)
        assert culprit in ours
        assert len(gits) > 1 or set(ours) == gits
        assert set(ours) <= gits or culprit in skipped


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 8), st.sampled_from(["pass", "fail", "skip", "timeout", "abort"]))
def test_runs_that_disturb_each_other_never_blame_the_wrong_commit(seed, jobs, wrong):
    parents, good, bad, culprit, skipped = scenario(seed, 50)
    honest, chance = truth(descendants(parents, culprit), skipped), random.Random(seed)
    share = chance.choice([0.05, 0.3, 1])

    def judge(commit, crowd):
        return wrong if len(crowd) > 1 and chance.random() < share else honest(commit)

    _, commits, _ = finish(history_of(parents, good, bad), judge, jobs)
    assert culprit in commits
    assert skipped or commits == [culprit]


def test_a_shared_build_folder_is_noticed_and_the_search_goes_on_alone():
    honest = truth(range(70, 101))
    ending, commits, search = finish(history_of(line(100)), lambda _, crowd: honest(crowd[-1]), jobs=8, seconds=1)
    assert (ending, commits, search.jobs) == ("found", [70], 1)


def test_a_result_that_is_borrowed_only_now_and_then_never_blames_the_wrong_commit():
    history, saved = history_of(line(700)), 0
    for seed in range(150):
        chance = random.Random(seed)
        honest = truth(range(culprit := chance.randrange(1, 701), 701))

        def judge(commit, crowd, chance=chance, honest=honest):
            return honest(chance.choice(crowd) if chance.random() < 0.1 else commit)

        ending, commits, search = finish(history, judge, jobs=8, seconds=1)
        assert (ending, commits) == ("found", [culprit])
        saved += any(seen.purpose == "sealed" for seen in search.observations)
    assert saved > 10


def test_a_machine_that_breaks_halfway_is_not_taken_for_a_culprit():
    for breaks_after in range(2, 31):
        runs = iter(range(1000))

        def judge(commit, _, runs=runs, breaks_after=breaks_after):
            return "fail" if next(runs) >= breaks_after or commit >= 3001 else "pass"

        ending, commits, _ = finish(history_of(line(4000)), judge, jobs=8, seconds=1)
        assert ending != "found" or commits == [3001]


@pytest.mark.parametrize(("jobs", "most"), [(1, 16), (2, 11), (8, 5)])
def test_rounds_for_4000_commits(jobs, most):
    history = history_of(line(4000))
    for culprit in (1, 1234, 2718, 4000):
        ending, commits, search = finish(history, truth(range(culprit, 4001)), jobs, seconds=1)
        assert (ending, commits) == ("found", [culprit])
        assert search.rounds <= most
        assert any(seen.commit == str(culprit) and seen.alone for seen in search.observations)
    assert Search(history, jobs).rounds_left in (most, most + 1)


def test_both_ends_are_in_the_first_round():
    first = Search(history_of(line(100)), jobs=4).select()
    assert [probe.commit for probe in first] == ["100", "0", "33", "66"]


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        (truth(()), ("bad_passes", [20])),
        (truth(range(21)), ("good_fails", [0])),
        (truth([20], [0]), ("untestable_end", [0])),
        (truth((), [20]), ("untestable_end", [20])),
        (lambda *_: "timeout", ("good_fails", [0])),
        (lambda commit, _: "timeout" if commit >= 7 else "pass", ("found", [7])),
        (lambda commit, _: "timeout" if commit == 6 else truth(range(7, 21))(commit), ("ambiguous", [7, 6])),
        (truth(range(9, 21), range(7, 12)), ("ambiguous", [12, 11, 10, 9, 8, 7])),
    ],
)
def test_endings(jobs, judge, expected):
    assert finish(history_of(line(20)), judge, jobs)[:2] == expected


def test_a_long_untestable_stretch_is_not_walked_when_the_culprit_is_beside_it():
    for culprit in (295, 705):
        _, commits, search = finish(history_of(line(1000)), truth(range(culprit, 1001), range(300, 700)))
        assert commits == [culprit]
        assert len(search.observations) < 40


def test_a_failure_that_was_mended_and_came_back_is_blamed_on_its_return():
    _, commits, search = finish(history_of(line(100)), truth({*range(10, 35), *range(90, 101)}), jobs=8)
    assert commits == [90]
    assert not search.known.disturbed


@pytest.mark.parametrize("jobs", [1, 2, 8])
def test_a_branch_that_forked_before_an_older_fix_is_not_blamed(jobs):
    # 1 mends what 0 lacks. 2 to 21 branch from 0, 22 merges them, and 24 is the regression.
    parents = [[], [0], [0], *([index] for index in range(2, 21)), [1, 21], [22], [23], [24]]
    assert finish(history_of(parents, good=1), truth({0, *range(2, 22), 24, 25}), jobs)[:2] == ("found", [24])
    ending, commits, _ = finish(history_of(parents, good=1), truth({0, *range(2, 26)}), jobs)
    assert (ending, commits[0]) == ("ambiguous", 22)


def test_an_unrelated_history_that_was_merged_in_is_not_blamed():
    parents = [[], [], *([index] for index in range(1, 20)), [0, 20], [21], [22]]
    assert finish(history_of(parents), truth({*range(1, 21), 23}))[:2] == ("found", [23])


def test_a_merge_base_that_fails_means_that_good_holds_a_fix():
    parents = [[], [0], [1], [2], [1]]
    assert finish(history_of(parents, good=4, bad=3), truth({1, 2, 3}), jobs=2)[:2] == ("fixed_elsewhere", [1])


def test_a_failure_that_does_not_come_again_is_called_flaky():
    flukes = {10}

    def judge(commit, _):
        return "fail" if commit >= 15 or (commit in flukes and not flukes.remove(commit)) else "pass"

    assert finish(history_of(line(20)), judge)[:2] == ("flaky", [10])


def test_a_search_rebuilt_from_any_prefix_of_its_observations_ends_the_same():
    parents, good, bad, culprit, _ = scenario(3, 60)
    history, judge = history_of(parents, good, bad), truth(descendants(parents, culprit))
    observations = finish(history, judge, jobs=4)[2].observations
    for kept in range(len(observations) + 1):
        assert finish(history, judge, jobs=4, observations=observations[:kept])[:2] == ("found", [culprit])


def test_exit_codes_are_gits():
    codes = [0, 1, 124, 125, 126, 127, 128, 255, -9, None]
    results = ["pass", "fail", "fail", "skip", "fail", "fail", "abort", "abort", "abort", "timeout"]
    assert list(map(result_of, codes)) == results
