"""Each finding's pin, and the lines of work. Both are derived from findings and checkpoints, and kept for speed."""

from peewee import Database

_KEEP = "UPDATE pin SET state = 'live' WHERE state = 'dropped' AND finding IN (SELECT id FROM finding WHERE alarm = {})"
STATEMENTS = (
    """CREATE TABLE work (
        id TEXT PRIMARY KEY, base TEXT NOT NULL, branch TEXT NOT NULL, line TEXT NOT NULL, witnesses TEXT NOT NULL,
        at INTEGER NOT NULL
    )""",
    "CREATE INDEX work_line ON work (line)",
    """CREATE TABLE pin (
        finding TEXT PRIMARY KEY, alarm TEXT NOT NULL, reviewer TEXT NOT NULL, checkpoint TEXT NOT NULL,
        base TEXT NOT NULL, path TEXT NOT NULL, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL,
        origin TEXT NOT NULL, version TEXT NOT NULL, on_changed_lines INTEGER NOT NULL,
        symbol TEXT NOT NULL, code TEXT NOT NULL, length INTEGER NOT NULL, head TEXT NOT NULL, "before" TEXT NOT NULL,
        "after" TEXT NOT NULL, occurrence INTEGER NOT NULL, twins INTEGER NOT NULL, "distinct" INTEGER NOT NULL,
        alone INTEGER NOT NULL, work TEXT NOT NULL, state TEXT NOT NULL
    )""",
    "CREATE INDEX pin_work ON pin (work, state, checkpoint)",
    "CREATE INDEX pin_path ON pin (path, state, symbol)",
    "CREATE INDEX pin_code ON pin (code, state)",
    "CREATE TRIGGER pin_removed AFTER DELETE ON finding BEGIN DELETE FROM pin WHERE finding = old.id; END",
    # A finding that its reviewer dropped comes back once it is called real or confirmed, whoever writes that.
    f"""CREATE TRIGGER pin_real AFTER INSERT ON label WHEN new.kind = 'owner' AND new.label = 'real'
        BEGIN {_KEEP.format("new.alarm")}; END""",
    f"""CREATE TRIGGER pin_confirmed AFTER INSERT ON mark WHEN new.kind = 'confirm'
        BEGIN {_KEEP.format("new.subject")}; END""",
)


def up(migrator: object, db: Database) -> None:
    for statement in STATEMENTS:
        db.execute_sql(statement)
