import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix

from cervello_tui.domain.label import VERDICTS
from cervello_tui.stats.sentences import labeler_comparison, meaning
from tests.support.label_lines import LABELER, line, model, owner, report_of

SEEN = {"blind": False, "seen": [LABELER]}
VERDICT = st.sampled_from(VERDICTS)


def filled(table):
    return {cell: pairs for cell, pairs in table.counts.items() if pairs}


def pairs(*counts, by=LABELER):
    """Both real, the owner only, the model only, neither."""
    cells = [(ours, theirs) for ours in VERDICTS[:2] for theirs in VERDICTS[:2]]
    listed = [cell for cell, times in zip(cells, counts, strict=True) for _ in range(times)]
    return [line(ours, model(theirs, by), change=f"c{n % 20}") for n, (ours, theirs) in enumerate(listed)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=60)
@given(st.lists(st.tuples(VERDICT, VERDICT, st.integers(0, 4)), min_size=1, max_size=30))
def test_the_table_agreement_and_kappa_are_scikit_learns(said):
    (row,) = report_of(*(line(ours, model(theirs), change=id) for ours, theirs, id in said)).agreement
    table = row.blind
    ours, theirs, _ = zip(*said, strict=True)
    assert list(table.counts.values()) == confusion_matrix(ours, theirs, labels=VERDICTS).ravel().tolist()
    assert meaning(table)
    if not (decided := [pair[:2] for pair in said if "unsure" not in pair]):
        assert table.observed is table.baseline is table.kappa is None
        return
    ours, theirs = zip(*decided, strict=True)
    assert table.observed.value == pytest.approx(accuracy_score(ours, theirs))
    assert table.baseline.value == pytest.approx(max(map(ours.count, VERDICTS)) / len(ours))
    if len({*ours, *theirs}) == 1:
        assert table.kappa is None
    else:
        assert table.kappa.value == pytest.approx(cohen_kappa_score(ours, theirs))
        assert -1 <= table.kappa.low <= table.kappa.value <= table.kappa.high <= 1
        assert table.kappa.low < table.kappa.high


@pytest.mark.parametrize(
    ("labels", "blind", "assisted", "persuaded"),
    [
        (["false_positive", owner("real", **SEEN)], "false_positive", None, 1),
        (["false_positive", owner("withdrawn", **SEEN)], "false_positive", None, 0),
        (["real", "false_positive"], "false_positive", None, 0),
        (["false_positive", "withdrawn", owner("real", **SEEN)], None, "real", 0),
        ([owner("real", blind=False)], None, "real", 0),
        ([owner("real", blind=False, seen=["ollama:another"])], "real", None, 0),
        (["real", owner("false_positive", "b@example.com")], "unsure", None, 0),
    ],
)
def test_the_headline_takes_the_last_label_made_before_the_prelabel_was_shown(labels, blind, assisted, persuaded):
    (row,) = report_of(line(model("real"), *labels)).agreement
    assert filled(row.blind) == ({(blind, "real"): 1} if blind else {})
    assert filled(row.assisted) == ({(assisted, "real"): 1} if assisted else {})
    assert row.persuaded == persuaded


def test_a_prelabel_alone_leaves_no_trace():
    assert not report_of(line(model("real")), line("real", model("real"), reviewer="missed")).agreement


def test_judging_its_own_findings_is_a_row_apart_and_an_alarm_is_one_pair():
    own = [line("real", model("real"), alarm="x", reviewer=name) for name in (f"{LABELER}+context-v1", "a")]
    rows = report_of(*own, line("real", model("false_positive"), reviewer=f"{LABELER}-large+diff-v1")).agreement
    assert [(row.own, filled(row.blind)) for row in rows] == [
        (False, {("real", "false_positive"): 1}),
        (True, {("real", "real"): 1}),
    ]


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ((50, 2, 2, 46), "and it beats that fixed answer"),
        ((160, 20, 8, 12), "insufficient evidence that it beats that fixed answer"),
        ((60, 0, 40, 0), "insufficient evidence that it beats chance"),
        ((5, 45, 45, 5), "worse than chance"),
        ((30, 0, 0, 0), "one verdict on all the pairs that count"),
    ],
)
def test_the_sentence_claims_no_more_than_the_intervals(counts, words):
    assert words in meaning(report_of(*pairs(*counts)).agreement[0].blind)


def test_prelabelers_are_compared():
    report = report_of(*pairs(50, 2, 2, 46, by="good"), *pairs(25, 25, 25, 25, by="coin"))
    assert labeler_comparison(report) == "Kappa: good beats coin."


def test_real_labels_give_their_published_values(project, shared, tmp_path):
    found = project.json("stats", "--labels", shared / "labels/aacr-30.jsonl")
    assert {one["name"]: (one["real"], one["false_positive"]) for one in found["reviewers"]} == {
        "Claude-Code/Claude-4.5-Sonnet": (19, 21),
        "Deepseek-V3.2": (20, 7),
        "GLM-4.7": (22, 3),
        "GPT-5.2": (50, 31),
        "Gemini-3-Pro": (18, 6),
        "Qwen-Coder-480B": (25, 18),
        "human": (51, 25),
    }
    (row,) = found["agreement"]
    assert (row["labeler"], row["self"], row["n"]) == ("blind-model", False, 284)
    assert [round(row[name]["value"], 3) for name in ("observed", "baseline", "kappa")] == [0.616, 0.637, 0.168]
    assert [list(cells.values()) for cells in row["table"].values()] == [[127, 54, 24], [55, 48, 8], [0, 0, 0]]
    project.run("labels", "import", shared / "labels/aacr-30.jsonl")
    project.run("labels", "export", tmp_path / "again.jsonl")
    assert project.json("stats") == project.json("stats", "--labels", tmp_path / "again.jsonl") == found
