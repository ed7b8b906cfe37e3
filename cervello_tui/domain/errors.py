"""The one kind of error that users see."""


class CervelloError(Exception):
    """Something that the user can mend. The message gives the cause, then the cure."""


def explained(error: Exception) -> str:
    """A message for any failure, where there is nowhere left to raise to."""
    return str(error) if isinstance(error, CervelloError | OSError) else f"Unexpected {type(error).__name__}: {error}"
