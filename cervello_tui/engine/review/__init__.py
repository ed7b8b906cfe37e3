"""Reviewing a change, by the static checks and by a model."""
