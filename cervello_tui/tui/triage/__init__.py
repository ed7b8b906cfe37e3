"""The Triage tab: the diff beside the findings."""
