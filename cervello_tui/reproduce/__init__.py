"""Turns a suspicion into evidence: runs a test in the sandbox, and says what the run proves."""
