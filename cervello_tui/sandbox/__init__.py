"""Runs other programs: with limits, and where needed shut off from the machine."""
