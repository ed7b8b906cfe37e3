"""Finds the commit that broke a command: a pure search, and the scratch checkouts that it runs in."""
