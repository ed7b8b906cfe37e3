"""Rates, their intervals, and what they say. Nothing here does I/O; docs/metrics.md gives every method."""
