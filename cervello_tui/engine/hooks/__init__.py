"""The pre-push hook and the agents' Stop hook."""
