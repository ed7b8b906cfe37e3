import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.coverage import TRIALS, coverage
from cervello_tui.stats.intervals import Bootstrap, Rate, proportion, rate_json, ratio, tail, wilson
from cervello_tui.stats.wording import amount_text, comparison, dollars, duration, rate_text, standing

CLUSTER = st.integers(1, 40).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(CLUSTER)
def test_wilson_is_scipys(cluster):
    expected = stats.binomtest(*cluster).proportion_ci(method="wilson")
    assert wilson(*cluster)[1:] == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("clusters", [10, 24, 100, 5000])
def test_the_expanded_tail_is_scipys(clusters):
    expected = stats.norm.cdf(-math.sqrt(clusters / (clusters - 1)) * stats.t.ppf(0.975, clusters - 1))
    assert tail(clusters) == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    ("clusters", "largest", "giant"),
    [(30, 20, None), (300, 3, None), (600, 30, None), (600, 3, (0, 900))],
    ids=["picked one by one", "counted by kind", "normal", "too skewed to be normal"],
)
def test_every_way_of_resampling_gives_scipys_bootstrap(clusters, largest, giant):
    random = np.random.default_rng(0)
    sizes = random.integers(1, largest + 1, clusters)
    rows = [*zip(random.binomial(sizes, random.beta(3, 2, clusters)).tolist(), sizes.tolist(), strict=True)]
    rows += [giant] if giant else []
    low, high = stats.bootstrap(
        np.array(rows).T,
        lambda k, n, axis: k.sum(axis) / n.sum(axis),
        paired=True,
        method="percentile",
        confidence_level=1 - 2 * tail(len(rows)),
        n_resamples=5000,
        rng=1,
    ).confidence_interval
    assert Bootstrap(rows).interval(lambda k, n: k / n) == pytest.approx((low, high), abs=0.05 * (high - low))


@given(st.lists(CLUSTER, min_size=1, max_size=15), st.randoms())
def test_a_rate_is_pooled_holds_wilsons_interval_and_ignores_order(clusters, random):
    rate = proportion(clusters)
    plain = wilson(sum(k for k, _ in clusters), sum(n for _, n in clusters))
    assert rate.value == plain.value
    assert 0 <= rate.low <= plain.low < plain.high <= rate.high <= 1
    assert proportion([(0, 0), *random.sample(clusters, len(clusters))]) == rate


def test_one_change_gives_wilson_and_none_gives_nothing():
    assert proportion([(3, 4)]) == wilson(3, 4)
    assert proportion([]) is proportion([(0, 0)]) is ratio([(1.0, 0, 3)]) is None


@pytest.mark.parametrize("changes", [10, 24])
@pytest.mark.parametrize("name", TRIALS)
def test_intervals_hold_the_truth_from_ten_changes_on(name, changes):
    assert coverage(TRIALS[name], changes, 600) >= 0.92


def test_the_simulation_can_fail(monkeypatch):
    def as_if_independent(clusters):
        return wilson(*map(sum, zip(*clusters, strict=True)))

    monkeypatch.setattr("benchmarks.coverage.proportion", as_if_independent)
    assert coverage(TRIALS["Rate 0.5, correlation 0.3, uneven changes"], 24, 600) < 0.8


def test_a_cost_that_rests_on_one_change_has_no_upper_bound():
    rate = ratio([(1.0, 2, 2), (1.0, 0, 0), (1.0, 0, 1)])
    assert (rate.value, rate.high, rate_json(rate)["high"]) == (1.5, math.inf, None)
    assert amount_text(rate).endswith("or more)")


def test_wilson_loads_no_numpy():
    code = "import sys, cervello_tui.stats.wording as w; w.Rate; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_rounding_never_flatters():
    assert rate_text(Rate(0.999, 0.9899, 0.9999), 999, 1000) == ">99% (98–100%) 999/1,000"
    assert rate_text(Rate(0.5, 0.499, 0.501)) == "50% (49–51%)"
    assert rate_text(None) == "–"
    assert [dollars(0.004213), dollars(1234.5), duration(0.0297), duration(600)] == [
        *("$0.00421", "$1,234.50", "29.7 ms", "10.0 min")
    ]


def test_a_winner_is_named_only_where_intervals_are_apart():
    good, middling, poor = Rate(0.9, 0.8, 1), Rate(0.7, 0.5, 0.8), Rate(0.2, 0.1, 0.4)
    assert comparison("P", {"a": good, "b": None}) == ""
    assert "insufficient evidence" in comparison("P", {"a": good, "b": middling})
    assert comparison("P", {"c": poor, "a": good}) == "P: a beats c."
    three = {"a": good, "b": middling, "c": poor}
    assert comparison("P", three) == "P: a beats c; b beats c. Other pairs: insufficient evidence."
    assert standing("P", "b", three) == "P: b beats c. Against the rest: insufficient evidence."
    assert standing("P", "c", three) == "P: c loses to all the others."


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=12))
def test_an_interval_never_holds_a_share_that_the_counts_rule_out(changes):
    real, false = map(sum, zip(*changes, strict=True))
    if rate := proportion([(hits, hits + misses) for hits, misses in changes]):
        assert (rate.low > 0) == (real > 0) and (rate.high < 1) == (false > 0)
