"""Bisections and their observations."""

from peewee import Database

SCHEMA = """
CREATE TABLE bisection (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, good TEXT NOT NULL, bad TEXT NOT NULL, problem TEXT NOT NULL,
    model TEXT NOT NULL, at INTEGER NOT NULL, "plan" TEXT NOT NULL, conclusion TEXT NOT NULL, notices TEXT NOT NULL,
    hypotheses TEXT NOT NULL
);
CREATE INDEX bisection_at ON bisection (at);
CREATE TABLE observation (
    seq INTEGER PRIMARY KEY, bisection TEXT NOT NULL, "commit" TEXT NOT NULL, result TEXT NOT NULL,
    purpose TEXT NOT NULL, round INTEGER NOT NULL, alone INTEGER NOT NULL, exit_code INTEGER, seconds REAL NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX observation_bisection ON observation (bisection)
"""


def up(migrator: object, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)
