import pytest

from cervello_tui.domain.label import Label
from cervello_tui.store import labels
from tests.support.project import claim


@pytest.fixture
def change(project):
    """Two changed files, with three findings: alpha and beta on a.py, and gamma on b.py."""
    lines = [f"value_{number} = {number}" for number in range(1, 101)]
    project.commit({"a.py": "\n".join([*lines, ""])})
    lines[9], lines[79] = "value_10 = 'ten'", "value_80 = 'eighty'"
    project.write({"a.py": "\n".join([*lines, ""]), "b.py": "first = 1\nsecond = 2\n"})
    project.found = project.raise_findings(
        claim("a.py", 10, "alpha", explanation="Why alpha fails", suggestion="Mend alpha"),
        claim("a.py", 80, "beta", severity="minor", category="boundary"),
        claim("b.py", 2, "gamma", severity="critical"),
    )
    return project


@pytest.fixture
def prelabelled(change):
    for finding in change.found:
        label = Label("ollama:judge", "model", "false_positive", reason=f"reason about {finding.title}")
        labels.add_label(change.engine().store, finding.alarm, label)
    return change
