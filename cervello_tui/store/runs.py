"""Runs: each reviewer's passes over checkpoints, and what they cost."""

import json

from peewee import Table

from cervello_tui.domain.run import Problem, Run
from cervello_tui.domain.spend import Usage
from cervello_tui.store.database import Store, columns

RUN = Table("run")
USAGE = "input_tokens output_tokens dollars seconds"
_PLAIN = "id checkpoint reviewer outcome claims invalid_location at"


def save(store: Store, *runs: Run) -> None:
    """Store runs, or their later states."""
    rows = (
        {name: getattr(run, name) for name in _PLAIN.split()}
        | vars(run.usage)
        | {
            "reviewed": json.dumps(run.reviewed),
            "problems": json.dumps([(problem.message, problem.paths) for problem in run.problems]),
            "settings": json.dumps(run.settings),
        }
        for run in runs
    )
    store.insert(RUN, rows, replace=True)


def load(store: Store, checkpoint: str | None = None) -> list[Run]:
    """One checkpoint's runs, or all. Oldest first."""
    query = RUN.select(*columns(RUN, f"reviewed problems settings {USAGE} {_PLAIN}")).order_by(RUN.c.at)
    if checkpoint:
        query = query.where(RUN.c.checkpoint == checkpoint)
    return [
        Run(
            reviewed=tuple(json.loads(reviewed)),
            problems=tuple(Problem(message, tuple(paths)) for message, paths in json.loads(problems)),
            settings=json.loads(settings),
            usage=Usage(input_tokens, output_tokens, dollars, seconds),
            **dict(zip(_PLAIN.split(), plain, strict=True)),
        )
        for reviewed, problems, settings, input_tokens, output_tokens, dollars, seconds, *plain in store.rows(query)
    ]
