import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.domain.evaluation import Defect
from cervello_tui.domain.finding import CATEGORY_PAIRS, Location
from cervello_tui.evaluation.chance import expected_hits
from cervello_tui.evaluation.grading import grade
from tests.support.project import claim


def defect(line, end=None, category="logic", path="a.py"):
    return Defect(Location(path, line, end or line), category, "")


@pytest.mark.parametrize(
    ("finding", "is_hit"),
    [
        (claim("a.py", 7), True),
        (claim("a.py", 6), False),
        (claim("a.py", 15), True),
        (claim("a.py", 16), False),
        (claim("a.py", 1, end=7), True),
        (claim("b.py", 10), False),
        (claim("a.py", 10, category="boundary"), True),
        (claim("a.py", 10, category="security"), False),
        (claim("a.py", 10, category="other"), False),
    ],
)
def test_a_hit_takes_the_file_the_lines_and_the_category(finding, is_hit):
    hits, missed, noise = grade([defect(10, 12)], [finding])
    assert (len(hits), len(missed), len(noise)) == ((1, 0, 0) if is_hit else (0, 1, 1))


def test_a_defect_with_no_category_takes_any():
    assert grade([defect(10, category=None)], [claim("a.py", 10, category="security")]).hits


def test_the_nearest_pair_goes_first_and_a_second_finding_is_noise():
    near, far = claim("a.py", 11), claim("a.py", 8)
    hits, _, noise = grade([defect(10)], [far, near])
    assert (hits[0].claim, noise) == (near, (far,))
    hits, missed, _ = grade([defect(8), defect(12)], [near])
    assert (hits[0].defect, missed) == (defect(12), (defect(8),))


_PLACES = st.tuples(
    st.sampled_from("ab"), st.integers(1, 15), st.integers(0, 3), st.sampled_from(["logic", "boundary"])
)


@given(st.lists(_PLACES, max_size=6), st.lists(_PLACES, max_size=8), st.randoms())
def test_grading_is_one_to_one_whatever_the_order(truth, said, random):
    defects = [defect(line, line + more, kind, path) for path, line, more, kind in truth]
    claims = [claim(path, line, str(n), line + more, category=kind) for n, (path, line, more, kind) in enumerate(said)]
    hits, missed, noise = graded = grade(defects, claims)
    assert sorted(map(repr, [*(hit.defect for hit in hits), *missed])) == sorted(map(repr, defects))
    assert sorted(each.title for each in [*(hit.claim for hit in hits), *noise]) == [each.title for each in claims]
    assert not grade(missed, noise).hits
    assert grade(random.sample(defects, len(defects)), random.sample(claims, len(claims))) == graded


@pytest.mark.parametrize("categories", [["logic"], ["security"], ["logic", "boundary"], ["logic", "logic", "security"]])
def test_chance_is_the_mean_over_every_placement(categories):
    defects, lines = (defect(5), defect(9)), tuple(("a.py", line) for line in range(1, 21))
    scores = [
        len(grade(defects, [claim(*place, category=kind) for place, kind in zip(places, categories, strict=True)]).hits)
        for places in product(lines, repeat=len(categories))
    ]
    claims = [claim("a.py", 1, category=kind) for kind in categories]
    assert expected_hits(defects, claims, lines) == pytest.approx(sum(scores) / len(scores), abs=0.05)


def test_a_finding_that_covers_the_whole_change_is_no_better_than_chance():
    lines = tuple(("a.py", line) for line in range(1, 21))
    assert expected_hits((defect(10),), [claim("a.py", 1, end=20)], lines) == 1


def test_the_manual_lists_the_category_pairs():
    manual = (Path(__file__).parents[2] / "docs" / "eval.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| ((?:`\w+`(?:, )?)+) \|$", manual)
    listed = {frozenset((first, second)) for first, others in rows for second in re.findall(r"\w+", others)}
    assert listed == set(map(frozenset, CATEGORY_PAIRS))
