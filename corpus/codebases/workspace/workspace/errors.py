"""Errors that become HTTP responses."""


class ApiError(Exception):
    status = 500
    code = "internal"


class BadRequest(ApiError):
    status = 400
    code = "bad_request"


class Unauthenticated(ApiError):
    status = 401
    code = "unauthenticated"


class QuotaExceeded(ApiError):
    status = 402
    code = "quota_exceeded"


class Forbidden(ApiError):
    status = 403
    code = "forbidden"


class NotFound(ApiError):
    """Also the answer for what exists but is hidden from the caller, so that ids reveal nothing."""

    status = 404
    code = "not_found"


class MethodNotAllowed(ApiError):
    status = 405
    code = "method_not_allowed"


class Conflict(ApiError):
    status = 409
    code = "conflict"


class TooManyRequests(ApiError):
    status = 429
    code = "too_many_requests"
