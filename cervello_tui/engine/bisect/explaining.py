"""After a bisection: the culprit as a change, and a model's hypotheses about it."""

import asyncio
import os
from contextlib import suppress
from dataclasses import replace

from cervello_tui.bisect import belongings
from cervello_tui.checkpoint.capture import base_rules
from cervello_tui.checkpoint.exclusions import Excluder
from cervello_tui.checkpoint.redacting import Redactor
from cervello_tui.domain.bisection import Bisection
from cervello_tui.domain.change import ChangeSpec, Checkpoint
from cervello_tui.domain.errors import CervelloError
from cervello_tui.domain.spend import money
from cervello_tui.domain.text import count, one_line
from cervello_tui.engine import changes, models
from cervello_tui.engine.core import Engine
from cervello_tui.git import published
from cervello_tui.git.repository import path_text
from cervello_tui.store import bisections

_LISTED_FILES = 30
_SEARCHED_BYTES = 8 << 20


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
    change = culprit(engine, commit)
    return change, _redacted(engine, bisection, change, outputs[-1])


def _redacted(engine: Engine, bisection: Bisection, change: Checkpoint, output: str) -> str:
    """Unlike a test in the sandbox, the command saw every file unmasked, and the user's environment."""
    repo, redactor = engine.repo, Redactor(output)
    committed = published.bare_files(repo, f"{change.head}^{{tree}}", "")
    carried = belongings.find(repo, bisection.plan)
    untracked = map(path_text, repo.read("ls-files", "-z", "--others", "--directory").split(b"\0")[:-1])
    on_disk = {*untracked, *map(str, (*carried.new, *carried.forced))}
    paths = {*on_disk, *(file.path for file in committed)}
    # The rules may be younger than the culprit.
    excluders = [
        Excluder(repo, base_rules(repo, commit, engine.config)[0], paths)
        for commit in (change.base, repo.find_commit("HEAD"))
    ]
    excluded = {path: why for path in paths for each in excluders if (why := each.by_name(path, ""))}
    for file, content in published.contents(repo, [file for file in committed if file.size <= _SEARCHED_BYTES]):
        redactor.learn(content, excluded.get(file.path))
    # An encrypted file is plain text only in the working tree.
    for path in on_disk | excluded.keys():
        with suppress(OSError):
            if (repo.root / path).is_file() and (repo.root / path).stat().st_size <= _SEARCHED_BYTES:
                redactor.learn((repo.root / path).read_bytes(), excluded.get(path))
    redactor.learn(b"".join(b"%s=%s\n" % setting for setting in os.environb.items()), None)
    return redactor.text


async def hypothesise(engine: Engine, bisection: Bisection, model_name: str) -> Bisection:
    from cervello_tui.bisect import hypotheses

    change, output = await asyncio.to_thread(_material, engine, bisection)
    async with models.open_model(engine, model_name) as model:
        found = await hypotheses.ask(model, change, bisection.plan.check, output)
    bisection = replace(bisection, hypotheses=found, model=model_name)
    bisections.save(engine.store, bisection)
    return bisection
