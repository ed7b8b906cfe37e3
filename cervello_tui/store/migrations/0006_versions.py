"""Which checkpoints each stretch of work has gone through, and how deep a pin's code is nested."""

from peewee import Database

STATEMENTS = (
    "CREATE TABLE version (work TEXT NOT NULL, checkpoint TEXT NOT NULL, PRIMARY KEY (work, checkpoint)) WITHOUT ROWID",
    "INSERT INTO version SELECT DISTINCT work, checkpoint FROM pin",
    "ALTER TABLE pin ADD COLUMN nesting TEXT NOT NULL DEFAULT ''",
)


def up(migrator: object, db: Database) -> None:
    for statement in STATEMENTS:
        db.execute_sql(statement)
