"""Schema migrations. Append new ones; never edit one that has shipped."""

MIGRATIONS = [
    """
    CREATE TABLE merchants (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        name TEXT NOT NULL,
        currency TEXT NOT NULL,
        plan TEXT NOT NULL,
        bank_account TEXT NOT NULL,
        key_digest TEXT NOT NULL UNIQUE,
        webhook_url TEXT,
        webhook_secret TEXT NOT NULL,
        suspended INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE payments (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        merchant_id TEXT NOT NULL REFERENCES merchants (id),
        card TEXT NOT NULL,
        currency TEXT NOT NULL,
        amount INTEGER NOT NULL,
        captured INTEGER NOT NULL DEFAULT 0,
        refunded INTEGER NOT NULL DEFAULT 0,
        state TEXT NOT NULL,
        description TEXT NOT NULL,
        processor_ref TEXT UNIQUE,
        created_at INTEGER NOT NULL
    );
    CREATE INDEX payments_by_merchant ON payments (merchant_id, seq);
    CREATE INDEX payments_by_card ON payments (card, created_at);
    CREATE TABLE refunds (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        payment_id TEXT NOT NULL REFERENCES payments (id),
        currency TEXT NOT NULL,
        amount INTEGER NOT NULL,
        state TEXT NOT NULL,
        created_at INTEGER NOT NULL
    );
    """,
    """
    CREATE TABLE journal (
        seq INTEGER PRIMARY KEY,
        reference TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        posted_at INTEGER NOT NULL
    );
    CREATE TABLE postings (
        journal_seq INTEGER NOT NULL REFERENCES journal (seq),
        account TEXT NOT NULL,
        currency TEXT NOT NULL,
        amount INTEGER NOT NULL
    );
    CREATE INDEX postings_by_account ON postings (account, currency);
    CREATE TABLE payouts (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        merchant_id TEXT NOT NULL REFERENCES merchants (id),
        bank_account TEXT NOT NULL,
        currency TEXT NOT NULL,
        amount INTEGER NOT NULL,
        state TEXT NOT NULL,
        created_at INTEGER NOT NULL
    );
    """,
    """
    CREATE TABLE idempotency_keys (
        merchant_id TEXT NOT NULL,
        key TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        response TEXT,
        created_at INTEGER NOT NULL,
        PRIMARY KEY (merchant_id, key)
    );
    CREATE TABLE events (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        merchant_id TEXT NOT NULL REFERENCES merchants (id),
        type TEXT NOT NULL,
        data TEXT NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        due_at INTEGER,
        created_at INTEGER NOT NULL
    );
    """,
]
