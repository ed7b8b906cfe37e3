import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.stats import sentences
from cervello_tui.stats.intervals import wilson
from cervello_tui.stats.trend import trend
from tests.support.label_lines import change, line, model, owner, report_of, reviewers, run

EARLY, LATE = "2025-01-01T10:00:00Z", "2025-01-02T10:00:00Z"


def recall(reviewer):
    return (reviewer.recall.found, reviewer.recall.known) if reviewer.recall.rate else None


def test_precision_leaves_out_what_is_not_decided_by_an_owner():
    tally = reviewers(
        *(line("real"), line("real", "false_positive"), line("false_positive", "real"), line("real")),
        *(line("unsure"), line("real", owner("false_positive", "b@example.com"))),
        *(line(), line(model("real")), line("real", "withdrawn")),
    )["a"].tally
    assert tally.counts == (3, 1, 2, 3)
    assert tally.precision == wilson(3, 4)


def test_the_everyday_verbs_change_no_number():
    lines = [line("real"), line("false_positive"), line(), line()]
    kinds = ("dismiss", "dismiss", "dismiss", "confirm")
    marked = [one | {"marks": [{"kind": kind, "by": "x"}]} for one, kind in zip(lines, kinds, strict=True)]
    assert report_of(*marked).to_json() == report_of(*lines).to_json()


def test_an_alarm_counts_once_for_each_reviewer_and_makes_its_checkpoints_one_change():
    again = [line("false_positive", alarm="x", change=f"c{n}") for n in range(12)]
    others = [line("real", change=f"c{n}") for n in range(12)]
    found = reviewers(*again, *others, line(alarm="x", reviewer="b", change="c3"))
    assert (found["a"].tally.counts, found["a"].tally.changes) == ((12, 1, 0, 0), 1)
    assert found["b"].tally.counts == (0, 1, 0, 0)


def test_a_long_lived_alarm_does_not_narrow_any_interval():
    lines = [
        line(verdict, model("real"), change=f"c{n}", reviewer=name)
        for n, verdict in enumerate(["real", "false_positive"] * 6)
        for name in "aaaaab"[: 6 if n % 4 else 5]
    ]
    chain = [line("unsure", alarm="x", reviewer="builtin:ruff", change=f"c{n}") for n in range(12)]
    apart, chained = report_of(*lines), report_of(*lines, *chain)
    assert (apart.changes, chained.changes) == (12, 1)
    assert chained.reviewers[0].tally.precision == apart.reviewers[0].tally.precision
    assert chained.reviewers[0].recall == apart.reviewers[0].recall
    assert chained.agreement[0].blind.observed == apart.agreement[0].blind.observed


def test_noise_is_flagged_only_when_it_is_credible():
    few = [line("real") for _ in range(8)] + [line("false_positive", category="tests") for _ in range(2)]
    reviewer = reviewers(*few)["a"]
    assert not reviewer.tally.noisy
    assert {part.name: part.tally.noisy for part in reviewer.parts("category")} == {"logic": False, "tests": True}


def test_a_missing_severity_is_not_made_up():
    parts = reviewers(line("real"), line("real", severity="minor"))["a"].parts("severity")
    assert [(part.name, part.tally.real) for part in parts] == [("minor", 1), ("unrated", 1)]


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ([], None),
        ([line("real", reviewer="builtin:ruff")], None),
        ([change("c1", run("r", "b"))], None),
        ([line("real", reviewer="b"), line(reviewer="b")], None),
        ([line("real", "withdrawn", reviewer="missed")], None),
        ([line("real", reviewer="missed", change="c2")], None),
        ([change(read=True)], (1, 1)),
        ([line("real", reviewer="missed")], (1, 2)),
        ([line("false_positive", reviewer="b")], (1, 1)),
        ([line("real", reviewer="b"), line("unsure", reviewer="b"), line("real", reviewer="builtin:ruff")], (1, 3)),
    ],
)
def test_a_reviewer_is_never_its_own_yardstick(beside, expected):
    found = reviewers(line("real"), *beside)
    assert recall(found["a"]) == expected
    assert "missed" not in found


@pytest.mark.parametrize(
    ("other", "known"),
    [
        ({"at": 11, "end": 20}, 1),
        ({"at": 10, "category": "boundary"}, 1),
        ({"at": 10, "category": "other"}, 1),
        ({"at": 13}, 2),
        ({"at": 10, "category": "security"}, 2),
        ({"at": 10, "reviewer": "a"}, 2),
        ({"at": 90, "alarm": "x"}, 1),
    ],
)
def test_what_makes_one_defect(other, known):
    lines = line("real", at=10, end=12, alarm="x"), line("real", **{"reviewer": "b"} | other), change(read=True)
    assert reviewers(*lines)["a"].recall.known == known


def test_a_wide_finding_is_credited_with_one_defect():
    found = reviewers(line("real", at=1, end=99), line("real", at=5, reviewer="b"), line("real", at=50, reviewer="c"))
    assert [recall(found[name]) for name in "abc"] == [(1, 2)] * 3


@pytest.mark.parametrize(("labelled", "marked", "expected"), [(EARLY, LATE, (1, 2)), (LATE, EARLY, (1, 1))])
def test_a_miss_beside_a_judged_finding_is_another_defect(labelled, marked, expected):
    miss = line(owner("real", at=marked), at=5, reviewer="missed", category="other")
    assert recall(reviewers(line(owner("real", at=labelled), at=5), miss)["a"]) == expected


def test_a_defect_that_spans_checkpoints_is_known_once():
    lines = [line("real", alarm=alarm, reviewer=alarm, change=id) for alarm in "ab" for id in ("c1", "c2")]
    assert recall(reviewers(*lines)["a"]) == (1, 2)


def test_a_clean_review_misses_and_a_failed_one_reviewed_nothing():
    runs = run("1", "clean"), run("2", "failed", "failed"), run("3", "cut", "incomplete")
    found = reviewers(line("real", reviewer="missed"), change("c1", *runs))
    assert {name: recall(one) for name, one in found.items()} == {"clean": (0, 1), "failed": None, "cut": None}


def test_refuted_findings_cost_recall_and_leave_precision_alone():
    refuted = [line(*labels, refutation="No.") for labels in (["real"], ["false_positive"], ["false_positive"], [])]
    shown_once = [line("real", alarm="x", refutation="No."), line("real", alarm="x")]
    reviewer = reviewers(*refuted, *shown_once, change(read=True))["a"]
    assert (reviewer.tally.counts, reviewer.refuted.counts, recall(reviewer)) == ((1, 0, 0, 0), (1, 2, 0, 1), (1, 2))
    assert "cost 1 real defect and spared you 2 false positives" in sentences.refuting(reviewer)


def test_cost_counts_only_fully_labelled_runs_empty_ones_included():
    cost = reviewers(
        *(change("c1", run("1", dollars=0.3)), line("real", run="1"), line("real", run="1"), line("unsure", run="1")),
        *(change("c2", run("2", dollars=9)), line("real", run="2", change="c2"), line(run="2", change="c2")),
        change("c3", run("3", dollars=0.1), run("4", outcome="failed", dollars=0.2)),
        *(change("c4", run("5")), line("real", run="5", change="c4")),
    )["a"].cost
    assert (cost.unit, cost.runs, cost.real, cost.per_true_positive.value) == ("dollars", 3, 2, pytest.approx(0.3))
    assert cost.per_true_positive.low < 0.3 < cost.per_true_positive.high


def test_a_reused_answer_looks_neither_free_nor_wasted():
    lines = (
        *(change("c1", run("1", dollars=5, at=EARLY)), line("real", run="1", alarm="x")),
        *(change("c2", run("2", dollars=0.5, at=LATE)), line("real", run="2", alarm="x", change="c2")),
        *(change("c3", run("3", dollars=1, at=LATE)), line("real", run="3", change="c3")),
        *(line("false_positive", run="1", alarm="y"), line("false_positive", run="3", alarm="y", change="c3")),
    )
    labelled, open_ = (reviewers(*lines, last)["a"].cost for last in (line("unsure", run="1"), line(run="1")))
    assert [(cost.spent, cost.real) for cost in (labelled, open_)] == [(6.5, 2), (1, 1)]


def test_a_local_model_costs_time_and_an_imported_tool_has_no_cost():
    runs = run("1", "ollama:m+diff-v1", dollars=0, seconds=30, claims=4, invalid_location=1), run("2", seconds=1)
    found = reviewers(change("c1", *runs), line("real", reviewer="ollama:m+diff-v1", run="1"), line("real", run="2"))
    local = found["ollama:m+diff-v1"]
    assert sentences.cost_text(local.cost) == "30.0 s (30.0 s–2.4 min)"
    assert local.locations.rate == wilson(1, 4)
    assert found["a"].cost is found["a"].locations.rate is None


def test_the_trend_shows_a_reviewer_getting_worse():
    days = [f"2025-{1 + n // 25:02}-{1 + n % 25:02}T00:00:00Z" for n in range(200)]
    report = report_of(*(line(owner("real" if n < 100 else "false_positive", at=day)) for n, day in enumerate(days)))
    points = trend(report.history, report.reviewers[0].tally.records).points
    assert (points[0].precision.value, points[-1].precision.value) == (1, 0)
    undated = report_of(line("real"), line("real"))
    assert not trend(undated.history, undated.reviewers[0].tally.records).points


FINDING = st.builds(
    lambda labels, **fields: line(*labels, **fields),
    st.lists(st.sampled_from(["real", "real", "false_positive", "unsure", model("real")]), max_size=2),
    reviewer=st.sampled_from(["a", "b", "missed"]),
    change=st.sampled_from(["c1", "c2", "c3"]),
    at=st.integers(1, 3),
    category=st.sampled_from(["logic", "boundary", "other", "tests"]),
    refutation=st.sampled_from(["", "", "No."]),
)


@given(st.lists(FINDING, max_size=12), st.randoms())
def test_parts_add_up_and_order_makes_no_difference(lines, random):
    report = report_of(*lines)
    assert report_of(*random.sample(lines, len(lines))).to_json() == report.to_json()
    for reviewer in report.reviewers:
        assert reviewer.recall.found <= min(reviewer.tally.real, reviewer.recall.known)
        for parts in map(reviewer.parts, ("category", "severity")):
            assert sum(part.tally.real for part in parts) == reviewer.tally.real
            assert sum(part.recall.known for part in parts) == reviewer.recall.known
