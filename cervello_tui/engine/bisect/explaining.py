"""After a bisection: the culprit as a change, and a model's hypotheses about it."""

import asyncio
from dataclasses import replace

from cervello_tui.domain.bisection import Bisection
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count, one_line
from cervello_tui.engine import changes, models
from cervello_tui.engine.core import Engine
from cervello_tui.store import bisections

_LISTED_FILES = 30


def culprit(engine: Engine, commit: str) -> Checkpoint:
    """A merge is shown against its first parent."""
    return changes.capture(engine, ChangeSpec(commit=commit))


def what_is_sent(engine: Engine, bisection: Bisection, model_name: str) -> str:
    """For the question of consent."""
    from cervello_tui.bisect import hypotheses
    from cervello_tui.providers.prompts import estimate_tokens

    change, output = _material(engine, bisection)
    tokens = estimate_tokens(hypotheses.prompt(change, bisection.plan.check, output))
    cost = money(models.backend_of(engine, model_name).price(tokens, hypotheses.ANSWER_TOKENS))
    files = "".join(f"\n  {one_line(file.path)}" for file in change.included[:_LISTED_FILES])
    diff = f"the culprit's diff in {count(len(change.included), 'file')}"
    return f"Hypotheses need the command, its failing output, and {diff}:{files}\nEstimated cost: {cost}."


def _material(engine: Engine, bisection: Bisection) -> tuple[Checkpoint, str]:
    if not (commit := bisection.first_bad):
        raise CervelloError("Hypotheses need a single culprit, and this bisect has none.")
    outputs = [seen.output for seen in bisections.observations(engine.store, bisection.id) if seen.commit == commit]
    return culprit(engine, commit), outputs[-1]


async def hypothesise(engine: Engine, bisection: Bisection, model_name: str) -> Bisection:
    from cervello_tui.bisect import hypotheses

    change, output = await asyncio.to_thread(_material, engine, bisection)
    async with models.open_model(engine, model_name) as model:
        found = await hypotheses.ask(model, change, bisection.plan.check, output)
    bisection = replace(bisection, hypotheses=found, model=model_name)
    bisections.save(engine.store, bisection)
    return bisection
