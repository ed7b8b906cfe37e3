"""The pre-labeler: a model's guess at the owner's label."""
