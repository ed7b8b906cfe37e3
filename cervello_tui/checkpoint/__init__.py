"""Captures a change, and decides what stays out of it."""
