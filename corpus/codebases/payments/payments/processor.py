"""Calls to the processor, with retries and translation into this package's errors."""

import logging
from collections.abc import Callable
from typing import TypeVar

from payments.clock import Clock
from payments.errors import Declined, ProcessorUnavailable
from payments.gateway import GatewayRejected, GatewayTimeout

log = logging.getLogger(__name__)

T = TypeVar("T")

RETRY_DELAYS = (1, 3)


def call_processor(clock: Clock, request: Callable[[], T]) -> T:
    """Run `request`, repeating it after a time-out. Do not hold a transaction open around this."""
    delays = iter(RETRY_DELAYS)
    while True:
        try:
            return request()
        except GatewayRejected as error:
            raise Declined(str(error)) from error
        except GatewayTimeout as error:
            delay = next(delays, None)
            if delay is None:
                raise ProcessorUnavailable("the processor did not answer") from error
            log.warning("processor timed out; retrying in %d s", delay)
            clock.sleep(delay)
