"""The SQLite store. Rows never leave this package."""
