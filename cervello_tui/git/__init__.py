"""Read-only access to the user's repository."""
