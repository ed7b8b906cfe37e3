"""Errors raised by the queue, and the ones that a task raises to steer it."""


class QueueError(Exception):
    pass


class Invalid(QueueError):
    pass


class NotFound(QueueError):
    pass


class Conflict(QueueError):
    pass


class LeaseLost(QueueError):
    """The job was taken back from this worker, and may be running elsewhere."""


class Permanent(Exception):
    """Raised by a task when trying again cannot help."""


class Snooze(Exception):
    """Raised by a task to run again later without using up an attempt."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"snoozed for {seconds} s")
        self.seconds = seconds
