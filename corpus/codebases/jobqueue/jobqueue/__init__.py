"""A durable job queue on SQLite."""
