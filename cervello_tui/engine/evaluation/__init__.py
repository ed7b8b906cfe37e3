"""The benchmark: choosing cases, running them, reporting, and adding cases."""
