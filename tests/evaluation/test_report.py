import pytest

from cervello_tui.domain.evaluation import Attempt, Case, Configuration, Defect, Evaluation
from cervello_tui.domain.finding import Evidence, Location
from cervello_tui.domain.spend import Usage
from cervello_tui.evaluation import sentences
from cervello_tui.evaluation.as_json import report_json
from cervello_tui.evaluation.report import build
from tests.support.project import claim

DEFECT = Defect(Location("a.py", 50, 50), "logic", "It breaks")
HIT, NOISE = claim("a.py", 50), claim("a.py", 10)
DIFF, CONTEXT = Configuration("ollama:m", "diff"), Configuration("ollama:m", "context")


def report(answers, cases=12, controls=0, repeat=1):
    """`answers` gives, for each configuration, a function from a case's number to its attempt's fields or None."""
    made = tuple(Case(f"c{n:02}", "dev", "", "", (DEFECT,) * (n >= controls)) for n in range(cases))
    attempts = [
        Attempt(configuration.name, case.id, turn + 1, **{"outcome": "complete"} | answer(n))
        for configuration, answer in answers.items()
        for n, case in enumerate(made)
        for turn in range(repeat)
        if answer(n) is not None
    ]
    lines = {case.id: tuple(("a.py", line) for line in range(1, 101)) for case in made}
    evaluation = Evaluation(made, tuple(answers), repeat, id="e")
    built = build(evaluation, attempts, lines)
    assert report_json(build(evaluation, attempts[::-1], lines)) == report_json(built)
    return built


def says(*claims, **more):
    return lambda _: {"claims": claims, **more}


def test_rates_are_pooled_and_not_averaged():
    (row,) = report({DIFF: lambda n: {"claims": (HIT,) if n else (NOISE,) * 9}}, cases=2).rows
    assert (row.quality.precision.rate.value, row.quality.recall.rate.value) == (0.1, 0.5)
    assert row.quality.false_positives_per_case.rate.value == 4.5
    assert row.quality.chance_precision.rate.value < 0.1


def test_repeating_the_same_answers_narrows_no_interval():
    once, often = (report({DIFF: lambda n: {"claims": (HIT,) * (n % 2)}}, repeat=times).rows[0] for times in (1, 10))
    assert often.quality.recall.rate == pytest.approx(once.quality.recall.rate)
    assert (often.quality.recall.k, often.quality.recall.n) == (60, 120)


def test_a_failed_run_misses_its_defects_and_is_no_clean_review():
    built = report({DIFF: lambda n: {"outcome": "failed" if n % 2 else "complete", "claims": (HIT,)}}, 4, controls=2)
    scored = built.rows[0].quality
    assert (scored.recall.k, scored.recall.n) == (1, 2)
    assert (scored.control_alarms.k, scored.control_alarms.n) == (1, 1)
    assert not built.finished_well


def test_no_denominator_gives_no_rate():
    (row,) = report_json(report({DIFF: says()}))["configurations"]
    assert row["quality"]["precision"] is row["quality"]["control_false_positive_rate"] is None
    assert row["quality"]["false_positives_per_case"]["high"] > 0


def test_only_what_every_configuration_attempted_is_compared():
    built = report({DIFF: says(HIT), CONTEXT: lambda n: {} if n < 3 else None})
    assert [row.quality.recall.n for row in built.rows] == [3, 3]
    assert (built.pending, len(built.not_run), [row.not_run for row in built.rows]) == (9, 9, [0, 9])


def test_a_winner_is_named_only_where_intervals_part():
    clear = sentences.verdicts(report({DIFF: says(NOISE), CONTEXT: says(HIT)}))
    assert "context against diff: higher precision, higher recall." in clear
    assert clear[-1].startswith("Recall above chance: context.")
    close = sentences.verdicts(report({DIFF: lambda n: {"claims": (HIT,) * (n > 0)}, CONTEXT: says(HIT)}))
    assert "context against diff: insufficient evidence." in close


def test_verified_findings_are_also_scored_alone_and_refuted_ones_never():
    proved = claim("a.py", 50, evidence=(Evidence("test", status="verified_defect"),))
    answer = says(proved, NOISE, claim("a.py", 20, refutation="No."))
    whole, alone = report({Configuration("ollama:m", "verified"): answer}).rows
    assert (whole.quality.precision.rate.value, alone.quality.precision.rate.value) == (0.5, 1)


def test_a_coding_cli_is_listed_apart_and_compared_with_none():
    found = report_json(report({Configuration("command:cli", "diff"): says(HIT), DIFF: says(NOISE)}))
    assert [[row["name"] for row in found[part]] for part in ("configurations", "exploratory")] == [
        ["ollama:m diff"],
        ["command:cli diff"],
    ]
    assert "command:cli" not in " ".join(found["verdicts"])


def test_a_rule_is_judged_by_alarms_saved_and_defects_lost():
    without, ruled = Configuration("ollama:m", "diff", "none", ""), Configuration("ollama:m", "diff", "r.md", "Hush")
    answers = {0: {}, 1: {"outcome": "failed"}}
    (effect,) = report({without: says(HIT, NOISE), ruled: lambda n: answers.get(n, {"claims": (HIT,)})}).effects
    assert "over 11 runs: 11 false alarms fewer (11 → 0), 1 real defect lost (11 → 10)" in sentences.effect_text(effect)
    assert effect.lost == (("c00", DEFECT),)
    unknown = report_json(report({without: says(outcome="failed"), ruled: says(HIT)}))
    assert unknown["guidelines"][0]["real_defects_lost"] is None
    assert "the effect is unknown" in unknown["verdicts"][0]


def test_latency_and_cost():
    built = report({DIFF: lambda n: {"claims": (HIT,) * (n % 2), "usage": Usage(10, 1, 0.5, n + 1)}}, cases=20)
    cost = built.rows[0].cost
    assert (cost.p50, cost.p95, cost.total.input_tokens, cost.dollars_per_true_positive.value) == (10, 19, 200, 1)
    assert report({DIFF: says(HIT, usage=Usage(dollars=None))}).rows[0].cost.dollars_per_true_positive is None
