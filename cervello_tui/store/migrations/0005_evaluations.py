"""Evaluations. Their changes and answers are kept apart from the owner's own, so that no metric counts them."""

from peewee import Database

SCHEMA = """
CREATE TABLE evaluation (id TEXT PRIMARY KEY, key TEXT NOT NULL, at INTEGER NOT NULL, plan TEXT NOT NULL);
CREATE TABLE eval_attempt (
    evaluation TEXT NOT NULL, configuration TEXT NOT NULL, "case" TEXT NOT NULL, repeat INTEGER NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (evaluation, configuration, "case", repeat)
);
CREATE TABLE eval_file (
    fingerprint TEXT NOT NULL, path TEXT NOT NULL, facts TEXT NOT NULL, body BLOB NOT NULL,
    PRIMARY KEY (fingerprint, path)
)
"""


def up(migrator: object, db: Database) -> None:
    for statement in SCHEMA.split(";"):
        db.execute_sql(statement)
