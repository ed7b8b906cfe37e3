"""A second owner, who labels with an imported teammate's label in view."""

import pytest

from cervello_tui.engine import backlog, label_files, labelling, metrics
from cervello_tui.store import findings
from tests.support.label_lines import LABELER, jsonl, line, model, owner

TEAMMATE = "teammate@example.com"
SEEN = {"blind": False, "seen": [LABELER]}


@pytest.fixture
def imported(project, tmp_path):
    """Gives a finding that the pre-labeler calls real, with these labels by the teammate."""

    def take(*labels):
        file = tmp_path / "teammate.jsonl"
        file.write_text(jsonl(line(model("real"), *labels)))
        label_files.import_labels(project.engine(), [file])
        return findings.select(project.engine().store)[0]

    return take


@pytest.mark.parametrize(
    ("theirs", "is_blind", "blind_pair", "assisted_pair"),
    [
        ([owner("real", TEAMMATE)], True, "real", None),
        ([owner("real", TEAMMATE, **SEEN)], False, None, "real"),
        ([owner("real", TEAMMATE, blind=False)], False, None, "real"),
        ([owner("false_positive", TEAMMATE), owner("real", TEAMMATE, **SEEN)], False, "false_positive", None),
        ([owner("real", TEAMMATE), owner("withdrawn", TEAMMATE, **SEEN)], True, "real", None),
    ],
    ids=["blind", "assisted", "assisted by any", "persuaded", "withdrawn"],
)
def test_a_label_is_no_blinder_than_the_teammates_beside_it(
    project, imported, tmp_path, theirs, is_blind, blind_pair, assisted_pair
):
    engine = project.engine()
    assert labelling.label(engine, imported(*theirs), "real").labels[-1].blind == is_blind
    report = metrics.of_history(engine)
    (row,) = report.agreement
    assert [ours for (ours, _), pairs in row.blind.counts.items() if pairs] == ([blind_pair] if blind_pair else [])
    assert [ours for (ours, _), pairs in row.assisted.counts.items() if pairs] == (
        [assisted_pair] if assisted_pair else []
    )
    label_files.export(engine, exported := tmp_path / "mine.jsonl")
    assert metrics.of_files([exported]).to_json() == report.to_json()


def test_a_teammates_label_stands_until_a_second_one_disagrees(project, imported):
    engine, finding = project.engine(), imported(owner("real", TEAMMATE))
    assert (finding.label, backlog.unlabelled_ids(engine)) == ("real", [])
    assert not finding.shown_to(engine.owner)
    assert labelling.label(engine, finding, "false_positive").label == "unsure"
