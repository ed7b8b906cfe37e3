"""Model-written claims: for each line of code, two defects, each put in several ways."""

from itertools import combinations, product

from hypothesis import given
from hypothesis import strategies as st

from cervello_tui.domain.finding import Finding
from cervello_tui.identity.layout import Layout
from cervello_tui.identity.matching import Cited, match
from tests.support.project import claim

DEFECTS = {
    "average = sum(prices) / len(prices)": (
        [
            ("Division by zero on an empty list", "With no prices, len is 0 and this raises ZeroDivisionError."),
            ("Empty cart crashes the average", "An empty list makes the divisor zero, so the request fails."),
            ("ZeroDivisionError when there are no prices", "Nothing guards against prices being empty."),
        ],
        [
            (
                "Float division loses cents",
                "Prices are integer cents; the float result is rounded wrongly on the bill.",
            ),
            ("The average becomes a float", "True division turns integer cents into an inexact amount of money."),
        ],
    ),
    "order = db.get(request.order_id)": (
        [
            ("No ownership check", "Any customer can load another customer's order by guessing its id."),
            ("Any customer can read any order", "The order's owner is never checked against the caller."),
            ("Order is fetched without checking its owner", "A caller who passes another customer's id sees it."),
        ],
        [
            ("The order may be None", "db.get returns None for an unknown id, and the next line raises."),
            ("Unknown id is not handled", "When no row exists the result is None, giving an AttributeError."),
        ],
    ),
    "for page in range(1, total // size):": (
        [
            ("The last page is skipped", "Floor division drops the final partial page, so its rows are never sent."),
            ("Off by one in the page count", "The range stops early and rows on the last page are lost."),
            ("Final rows are never exported", "A partial last page falls outside the range."),
        ],
        [
            ("size can be zero", "A page size of 0 comes straight from the query string and raises."),
            ("Unvalidated size crashes the loop", "Passing size=0 in the query gives ZeroDivisionError."),
        ],
    ),
    "requests.post(url, json=payload)": (
        [
            ("No timeout on the request", "A slow server blocks the worker forever."),
            ("The call can hang indefinitely", "Without a timeout, an unresponsive server ties up the worker."),
            ("Missing timeout", "If the remote server stalls, this blocks and never returns."),
        ],
        [
            ("The response status is ignored", "A 500 from the server is treated as a successful delivery."),
            ("Failed deliveries look successful", "Nothing checks the status code of the response."),
        ],
    ),
    "send(user.name, user.email)": (
        [("user.name may be None", ""), ("user.name can be None here", ""), ("Possible None in user.name", "")],
        [("user.email may be None", ""), ("A None user.email reaches send", "")],
    ),
    "total = a + b": ([("Undefined name `a`", "")], [("Undefined name `b`", "")]),
}


def cited(id, said):
    facts = vars(claim("a.py", 1, said[0], explanation=said[1]))
    return Cited(Finding(id=id, alarm=id, checkpoint="c", reviewer="tool", **facts), 1, 1)


def same(code, first, second):
    return bool(match([cited("new", second)], [cited("old", first)], Layout(code.encode()), set()))


def test_another_defect_on_the_line_is_never_the_same_finding():
    pairs = [(code, *pair) for code, defects in DEFECTS.items() for pair in product(*defects)]
    assert [pair for pair in pairs if same(*pair)] == []


def test_a_reworded_defect_is_the_same_finding():
    pairs = [(code, *pair) for code, defects in DEFECTS.items() for ways in defects for pair in combinations(ways, 2)]
    lost = [pair for pair in pairs if not same(*pair)]
    assert len(lost) <= 0.05 * len(pairs), lost


def test_two_claims_that_fit_one_alarm_equally_leave_a_doubt():
    new = [cited("one", ("The lock leaks on errors", "")), cited("two", ("The lock leaks on return", ""))]
    assert match(new, [cited("old", ("The lock leaks", ""))], Layout(b"run()"), set()) == {}


WAYS = st.lists(st.sampled_from([way for defects in DEFECTS.values() for ways in defects for way in ways]), unique=True)


@given(WAYS, WAYS, st.randoms())
def test_matching_is_one_to_one_and_ignores_order(before, after, random):
    old, new = ([cited(f"{side}{said}", said) for said in ways] for side, ways in (("old", before), ("new", after)))
    alarms = match(new, old, Layout(b"run()"), set())
    assert len(set(alarms.values())) == len(alarms)
    assert all(alarms[f"new{said}"] == f"old{said}" for said in set(before) & set(after))
    random.shuffle(old)
    random.shuffle(new)
    assert match(new, old, Layout(b"run()"), set()) == alarms
