"""`labels.v1` lines for tests, and the statistics that they give."""

import json
from itertools import count

from cervello_tui.importers.labels import read
from cervello_tui.stats.history import history_in
from cervello_tui.stats.report import report
from tests.support.project import OWNER

LABELER = "ollama:judge"
_ids = count()


def owner(verdict, by=OWNER, **more):
    return {"by": by, "kind": "owner", "label": verdict} | more


def model(verdict, by=LABELER, **more):
    return {"by": by, "kind": "model", "label": verdict} | more


def line(*labels, reviewer="a", change="c1", at=None, end=None, **more):
    """A finding, by default on a line of its own. A bare verdict is the owner's."""
    number = next(_ids)
    start = at or 1000 + number
    return {
        "schema": "labels.v1",
        "id": f"f{number:06}",
        "change": change,
        "reviewer": reviewer,
        "location": {"path": "pay.py", "start_line": start, "end_line": end or start},
        "category": "logic",
        "title": f"Finding {number}",
        "labels": [owner(label) if isinstance(label, str) else label for label in labels],
    } | more


def change(id="c1", *runs, read=False):
    marks = [{"kind": "read", "by": OWNER}] * read
    return {"schema": "labels.v1", "changes": [{"id": id, "runs": list(runs), "marks": marks}]}


def run(id, reviewer="a", outcome="complete", **more):
    return {"id": id, "reviewer": reviewer, "outcome": outcome} | more


def jsonl(*lines):
    return "".join(json.dumps(fields) + "\n" for fields in lines)


def report_of(*lines):
    return report(history_in(read([("labels.jsonl", jsonl(*lines).encode())])))


def reviewers(*lines):
    return {reviewer.name: reviewer for reviewer in report_of(*lines).reviewers}
