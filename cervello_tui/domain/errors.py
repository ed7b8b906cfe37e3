"""The one kind of error that users see."""


class CervelloError(Exception):
    """Something that the user can mend. The message gives the cause, then the cure."""
