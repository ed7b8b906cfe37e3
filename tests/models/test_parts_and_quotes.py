import pytest
from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.domain.change import Checkpoint, FileChange
from cervello_tui.domain.finding import Location
from cervello_tui.domain.text import digest
from cervello_tui.providers.prompts import estimate_tokens
from cervello_tui.retrieval.exhibits import show_diff
from cervello_tui.review.parts import split
from cervello_tui.review.quotes import locate


def changed(path, rows):
    body = "".join(f"{row}\n" for row in rows).encode()
    return FileChange(path, None, "modified", 1, 1, None, False, digest(body), lambda: body)


def texts(files, target):
    return ["\n".join(show_diff(*excerpt) for excerpt in part) for part in split(files, target, target)[0]]


ROWS = st.lists(st.builds(lambda sign, width: sign + "x" * width, st.sampled_from("+-    "), st.integers(0, 200)))


@given(st.lists(ROWS, max_size=8), st.integers(150, 2000))
def test_every_changed_row_is_in_one_part_that_fits(bodies, target):
    files = [changed(f"f{number}.py", rows) for number, rows in enumerate(bodies)]
    parts, problems = split(files, target, target)
    shown = [(each.file.path, row) for part in parts for each in part for span in each.spans for row in span]
    assert problems == []
    assert shown == [(file.path, row) for file in files for hunk in file.diff.hunks() for row in hunk]
    assert {each.file.path for part in parts for each in part} == {file.path for file in files}
    assert all(estimate_tokens(text) <= target * 1.1 for text in texts(files, target))


@given(st.lists(st.integers(1, 30), min_size=40, max_size=60), st.integers(0, 39))
def test_growing_one_file_changes_only_the_part_that_held_it(lengths, edited):
    def parts():
        return texts([changed(f"f{n:02}.py", ["+a line of code"] * rows) for n, rows in enumerate(lengths)], 1000)

    before = parts()
    lengths[edited] += 20
    (gone,) = set(before) - set(parts())
    assert f'path="f{edited:02}.py"' in gone


BODY = [" def pay(order):", "-    check(order)", "+    total = add(", "+        order.net, 1)", " }", *[" pass"] * 30]
CHECKPOINT = Checkpoint(None, None, "", (changed("a.py", BODY), changed("gone.py", ["-def old():", "-    pass"])))


@pytest.mark.parametrize(
    ("cited", "quote", "found"),
    [
        (("a.py", 2, 3), "total = add(order.net, 1)", ("a.py", 2, 3)),
        (("a.py", 2, 2), "total = add(order.net, 1)", ("a.py", 2, 2)),
        (("a.py", 20, 21), "total = add(\n  order.net, 1)", ("a.py", 2, 3)),
        (("b/a.py", 1, 1), "    3 +         order.net, 1)", ("a.py", 3, 3)),
        (("a.py", 9, 9), "check(order)", ("a.py", 2, 2)),
        (("a.py", 1, 3), "def pay(order):\n  ...\n  order.net, 1)", ("a.py", 1, 3)),
        (("a.py", 30, 99), "", ("a.py", 30, 34)),
        (("gone.py", 1, 1), "def old():", ("gone.py", 1, 1)),
        (("a.py", 2, 2), "total = subtract(", None),
        (("a.py", 30, 30), "order", None),
        (("a.py", 0, 1), "def pay(order):", None),
        (("a.py", 35, 35), "pass", None),
        (("b.py", 1, 1), "", None),
    ],
)
def test_the_quote_decides_the_place(cited, quote, found):
    assert locate(CHECKPOINT, Location(*cited), quote) == found


@given(st.integers(-3, 40), st.integers(-3, 40), st.text("pas}orde\n +-1.", max_size=12))
def test_a_located_place_always_exists(start, end, quote):
    location = locate(CHECKPOINT, Location("a.py", start, end), quote)
    assert location is None or CHECKPOINT.has_lines(*location)
