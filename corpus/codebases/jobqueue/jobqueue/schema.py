"""Schema migrations, each a list of statements. Append new ones; never edit one that has shipped."""

MIGRATIONS = [
    [
        """CREATE TABLE jobs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            queue TEXT NOT NULL,
            task TEXT NOT NULL,
            payload TEXT NOT NULL,
            priority INTEGER NOT NULL,
            state TEXT NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0,
            max_attempts INTEGER NOT NULL,
            unique_key TEXT,
            created_at REAL NOT NULL,
            run_at REAL NOT NULL,
            started_at REAL,
            finished_at REAL,
            lease_token TEXT,
            lease_until REAL,
            result TEXT,
            error TEXT
        )""",
        "CREATE INDEX jobs_waiting ON jobs (queue, priority, run_at) WHERE state = 'waiting'",
        "CREATE INDEX jobs_running ON jobs (queue, lease_until) WHERE state = 'running'",
        "CREATE INDEX jobs_finished ON jobs (state, finished_at)",
        "CREATE UNIQUE INDEX jobs_unique ON jobs (task, unique_key) WHERE state IN ('waiting', 'running')",
    ],
    [
        """CREATE TABLE queues (
            name TEXT PRIMARY KEY,
            paused INTEGER NOT NULL DEFAULT 0,
            concurrency INTEGER,
            per_minute INTEGER,
            tokens REAL NOT NULL DEFAULT 0,
            refilled_at REAL NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE schedules (
            name TEXT PRIMARY KEY,
            cron TEXT NOT NULL,
            task TEXT NOT NULL,
            payload TEXT NOT NULL,
            next_run_at REAL NOT NULL
        )""",
    ],
]
