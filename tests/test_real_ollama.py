"""A real Ollama server and a very small model. They prove the plumbing; the model cannot review code."""

import json
import os

import pytest

from cervello_tui.engine import labelling, models, prelabelling
from cervello_tui.engine.review import reviewing
from cervello_tui.providers.model import ModelError, Request
from cervello_tui.review.answers import Check
from cervello_tui.store.calls import CALL, StoredCalls
from tests.support.project import claim

SMOL = "ollama:smol"


@pytest.fixture(autouse=True)
def server(isolated, monkeypatch):
    if not (address := os.environ.get("CERVELLO_TEST_OLLAMA")):
        pytest.skip("CERVELLO_TEST_OLLAMA does not name an Ollama server with the model `smol`; see .ci/ollama.sh")
    monkeypatch.setenv("OLLAMA_HOST", address)


@pytest.fixture
def changed(project):
    project.commit({"mean.py": "def mean(values):\n    return sum(values) / max(1, len(values))\n"})
    project.write({"mean.py": "def mean(values):\n    return sum(values) / len(values)\n"})
    return project


async def test_a_review(changed):
    engine = changed.engine(model=SMOL)
    report = await reviewing.review(engine, changed.capture(), seed=1)

    run = report.runs[-1]
    assert (report.outcome, report.problems, run.reviewed) == ("complete", [], ("mean.py",))
    assert (run.usage.input_tokens > 300, run.usage.output_tokens > 0, run.usage.dollars) == (True, True, 0)
    call = StoredCalls(engine.store).get(engine.store.value(CALL.select(CALL.c.id)))
    assert len(json.loads(call.answer)["findings"]) == run.claims >= len(report.findings) + run.invalid_location


async def test_a_prelabel(changed):
    (finding,) = changed.raise_findings(claim("mean.py", 2, "An empty list divides by zero"))
    engine = changed.engine(labeler=SMOL)
    tally = await prelabelling.prelabel_all(engine, SMOL, [finding])

    assert (tally.done, tally.failed, tally.stopped) == (1, {}, "")
    finding = labelling.refreshed(engine, finding)
    assert (list(finding.prelabels), finding.label) == ([SMOL], None)


@pytest.mark.parametrize(("name", "cause"), [(SMOL, "overflows the model's context"), ("ollama:absent", "ollama pull")])
async def test_an_overflow_or_a_missing_model_is_an_error(project, name, cause):
    async with models.open_model(project.engine(), name) as model:
        with pytest.raises(ModelError, match=cause):
            await model.ask(Request("test-v1", "Answer in JSON.", "word " * 20_000, Check))


async def test_the_model_is_offered(project):
    assert models.Offer(SMOL, remote=False) in await models.available(project.engine())
