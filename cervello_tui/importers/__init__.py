"""Reads the files that users bring: other tools' findings, and label files."""
