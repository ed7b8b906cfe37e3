"""Checkpoints, runs, findings, labels, marks, model calls and settings."""

from peewee import Database

SCHEMA = """
CREATE TABLE checkpoint (
    id TEXT PRIMARY KEY, base TEXT, head TEXT, title TEXT NOT NULL, files TEXT NOT NULL,
    guidelines TEXT NOT NULL, at INTEGER NOT NULL
);
CREATE INDEX checkpoint_at ON checkpoint (at);
CREATE TABLE body (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE run (
    id TEXT PRIMARY KEY, checkpoint TEXT NOT NULL, reviewer TEXT NOT NULL, outcome TEXT NOT NULL,
    claims INTEGER NOT NULL, invalid_location INTEGER NOT NULL, input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL, dollars REAL, seconds REAL NOT NULL, at INTEGER NOT NULL,
    settings TEXT NOT NULL, problems TEXT NOT NULL, reviewed TEXT NOT NULL
);
CREATE INDEX run_checkpoint ON run (checkpoint);
CREATE TABLE finding (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, alarm TEXT NOT NULL, checkpoint TEXT NOT NULL, run TEXT,
    reviewer TEXT NOT NULL, path TEXT NOT NULL, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL,
    category TEXT NOT NULL, severity TEXT NOT NULL, confidence REAL, rule TEXT NOT NULL, call TEXT,
    refutation TEXT NOT NULL, title TEXT NOT NULL, explanation TEXT NOT NULL, suggestion TEXT NOT NULL,
    evidence TEXT NOT NULL
);
CREATE INDEX finding_checkpoint ON finding (checkpoint);
CREATE INDEX finding_alarm ON finding (alarm, reviewer);
CREATE TABLE label (
    seq INTEGER PRIMARY KEY, alarm TEXT NOT NULL, "by" TEXT NOT NULL, kind TEXT NOT NULL, label TEXT,
    at INTEGER NOT NULL, seen TEXT NOT NULL, reason TEXT NOT NULL,
    UNIQUE (alarm, "by", kind, at)
);
CREATE TABLE mark (
    seq INTEGER PRIMARY KEY, subject TEXT NOT NULL, kind TEXT NOT NULL, "by" TEXT NOT NULL, text TEXT NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (subject, kind, "by", at, text)
);
CREATE TABLE call (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, purpose TEXT NOT NULL, model TEXT NOT NULL, error TEXT NOT NULL,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, dollars REAL, seconds REAL NOT NULL,
    at INTEGER NOT NULL, texts BLOB NOT NULL
);
CREATE INDEX call_key ON call (key);
CREATE TABLE setting (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""
# New rows show in a table's highest key. This lets an open workbench see new evidence on an old row too.
COUNT_EDITS = """
CREATE TRIGGER finding_edited AFTER UPDATE ON finding BEGIN
    INSERT INTO setting VALUES ('finding_edits', 1) ON CONFLICT (name) DO UPDATE SET value = value + 1;
END
"""


def up(migrator: object, db: Database) -> None:
    for statement in (*SCHEMA.split(";"), COUNT_EDITS):
        db.execute_sql(statement)
