"""Bisecting: planning a run, running it, watching it and explaining its culprit."""
