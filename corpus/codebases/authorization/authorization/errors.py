"""Errors that callers are expected to handle."""


class AuthError(Exception):
    status = 500


class Invalid(AuthError):
    status = 400


class Unauthenticated(AuthError):
    status = 401


class SecondFactorRequired(Unauthenticated):
    """The password was right, and a one-time code is needed as well."""


class Forbidden(AuthError):
    status = 403


class NotFound(AuthError):
    status = 404


class Conflict(AuthError):
    status = 409


class Throttled(AuthError):
    status = 429

    def __init__(self, retry_after: float) -> None:
        super().__init__(f"too many attempts; try again in {retry_after:.0f} s")
        self.retry_after = retry_after
