"""What the statistics and label files need."""

from peewee import Database

SCHEMA = (
    # It holds all that the statistics read, so they never touch the table and its long reasons.
    'CREATE INDEX label_log ON label (alarm, kind, at, "by", label, seen)',
    # Findings whose line gave no severity. They are shown as major, but no statistic says so.
    "CREATE TABLE unrated (finding TEXT PRIMARY KEY) WITHOUT ROWID",
    # Alarms with owner's labels that no file holds, and the `seq` of the first and last of those.
    "CREATE TABLE unexported (alarm TEXT PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID",
    """
    CREATE TRIGGER label_unexported AFTER INSERT ON label WHEN new.kind = 'owner' BEGIN
        INSERT INTO unexported VALUES (new.alarm, new.seq, new.seq) ON CONFLICT (alarm) DO UPDATE SET last = new.seq;
    END
    """,
    "INSERT INTO unexported SELECT alarm, MIN(seq), MAX(seq) FROM label WHERE kind = 'owner' GROUP BY alarm",
)


def up(migrator: object, db: Database) -> None:
    for statement in SCHEMA:
        db.execute_sql(statement)
