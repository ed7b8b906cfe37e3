"""The reviewers: static checks, and a model's pass over a change. Nothing here stores anything."""
