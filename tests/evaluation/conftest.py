import pytest

from cervello_tui.engine.core import Choices, Engine
from cervello_tui.engine.evaluation import evaluating
from cervello_tui.engine.evaluation.planning import Plan, Selection
from cervello_tui.evaluation.as_json import report_json
from tests.support.cases import write_corpus


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "corpus")


@pytest.fixture
def outside(tmp_path):
    """An engine in no repository."""
    return Engine.open(tmp_path, needs_repository=False)


@pytest.fixture
def evaluate(tmp_path, corpus):
    """Run an evaluation as one command would, and give its JSON."""

    async def run(*models, max_cost=None, splits=(), cases=(), allow_heldout=False, **plan):
        engine = Engine.open(tmp_path, Choices(max_cost=max_cost), needs_repository=False)
        selection = Selection(str(corpus), splits, cases, allow_heldout)
        return report_json(await evaluating.run(engine, Plan(selection, models, **plan)))

    return run
