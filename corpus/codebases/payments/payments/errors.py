"""Errors that the services raise. Each maps to one HTTP status and one stable code."""


class PaymentsError(Exception):
    status = 500
    code = "internal_error"

    def to_json(self) -> dict:
        return {"error": {"code": self.code, "message": str(self)}}


class InvalidRequest(PaymentsError):
    status = 400
    code = "invalid_request"


class Unauthenticated(PaymentsError):
    status = 401
    code = "unauthenticated"


class Declined(PaymentsError):
    """The processor, the bank or the risk rules said no. Nothing moved."""

    status = 402
    code = "declined"


class NotFound(PaymentsError):
    status = 404
    code = "not_found"


class Conflict(PaymentsError):
    status = 409
    code = "conflict"


class InsufficientFunds(Conflict):
    code = "insufficient_funds"


class ProcessorUnavailable(PaymentsError):
    """The processor gave no answer, so the operation may or may not have happened."""

    status = 503
    code = "processor_unavailable"
