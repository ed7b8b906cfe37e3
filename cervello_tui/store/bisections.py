"""Bisections, and every observation that they made."""

import json
from dataclasses import asdict

from peewee import Select, Table

from cervello_tui.domain.bisection import Bisection, Conclusion, Hypothesis, Observation, Plan
from cervello_tui.store.database import Store, columns

BISECTION = Table("bisection")
OBSERVATION = Table("observation")
_PLAIN = "id key good bad problem model at"


def save(store: Store, bisection: Bisection) -> None:
    """Store a bisection, or its later state."""
    row = {name: getattr(bisection, name) for name in _PLAIN.split()}
    row |= {name: json.dumps(getattr(bisection, name)) for name in ("conclusion", "notices", "hypotheses")}
    store.insert(BISECTION, [row | {"plan": json.dumps(asdict(bisection.plan))}], replace=True)


def recent(store: Store, limit: int | None = None) -> list[Bisection]:
    """Newest first."""
    return _load(store, _newest_first().limit(limit))


def starting(store: Store, prefix: str) -> list[Bisection]:
    return _load(store, _newest_first().where(BISECTION.c.id.startswith(prefix)))


def latest_with_key(store: Store, key: str) -> Bisection | None:
    return next(iter(_load(store, _newest_first().where(BISECTION.c.key == key).limit(1))), None)


def drop(store: Store, bisection: str) -> None:
    with store.transaction():
        store.run(OBSERVATION.delete().where(OBSERVATION.c.bisection == bisection))
        store.run(BISECTION.delete().where(BISECTION.c.id == bisection))


def observe(store: Store, bisection: str, observation: Observation) -> None:
    store.insert(OBSERVATION, [{"bisection": bisection} | asdict(observation)])


def observations(store: Store, bisection: str, skip: int = 0) -> list[Observation]:
    """In the order that they were made, less the first `skip`."""
    query = OBSERVATION.select(*columns(OBSERVATION, "commit result purpose round alone exit_code seconds output"))
    query = query.where(OBSERVATION.c.bisection == bisection).order_by(OBSERVATION.c.seq).offset(skip)
    return [
        Observation(commit, result, purpose, number, bool(alone), *rest)
        for commit, result, purpose, number, alone, *rest in store.rows(query)
    ]


def _newest_first() -> Select:
    names = f"plan conclusion notices hypotheses {_PLAIN}"
    query: Select = BISECTION.select(*columns(BISECTION, names)).order_by(BISECTION.c.at.desc())
    return query


def _load(store: Store, query: Select) -> list[Bisection]:
    loaded = []
    for row in store.rows(query):
        plan, conclusion, notices, hypotheses = map(json.loads, row[:4])
        loaded.append(
            Bisection(
                plan=Plan(**plan | {"command": tuple(plan["command"]), "carry": tuple(plan["carry"])}),
                conclusion=conclusion and Conclusion(conclusion[0], tuple(conclusion[1])),
                notices=tuple(notices),
                hypotheses=tuple(Hypothesis(*fields) for fields in hypotheses),
                **dict(zip(_PLAIN.split(), row[4:], strict=True)),
            )
        )
    return loaded
