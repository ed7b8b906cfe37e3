"""Time-based one-time codes (RFC 6238) as a second factor."""

import hmac
import secrets
from dataclasses import dataclass

from authorization.clock import Clock
from authorization.errors import Conflict, Invalid

STEP = 30
DIGITS = 6
DRIFT_STEPS = 1


def code_at(secret: bytes, moment: float) -> str:
    mac = hmac.digest(secret, int(moment // STEP).to_bytes(8, "big"), "sha1")
    offset = mac[-1] & 0x0F
    number = int.from_bytes(mac[offset : offset + 4], "big") & 0x7FFFFFFF
    return str(number % 10**DIGITS).zfill(DIGITS)


@dataclass(repr=False)
class Device:
    secret: bytes
    confirmed: bool = False
    last_step: int = -1


class Authenticators:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._devices: dict[str, Device] = {}

    def begin_enrolment(self, principal: str) -> bytes:
        if self.enrolled(principal):
            raise Conflict("an authenticator is enrolled already")
        device = self._devices[principal] = Device(secrets.token_bytes(20))
        return device.secret

    def confirm_enrolment(self, principal: str, code: str) -> None:
        if not self.accept(principal, code):
            raise Invalid("the code is wrong")
        self._devices[principal].confirmed = True

    def enrolled(self, principal: str) -> bool:
        return principal in self._devices and self._devices[principal].confirmed

    def accept(self, principal: str, code: str) -> bool:
        """Check a code and use it up, along with every earlier one."""
        device = self._devices.get(principal)
        if device is None:
            return False
        current = int(self._clock() // STEP)
        for step in range(max(current - DRIFT_STEPS, device.last_step + 1), current + DRIFT_STEPS + 1):
            if hmac.compare_digest(code_at(device.secret, step * STEP).encode(), code.encode()):
                device.last_step = step
                return True
        return False

    def remove(self, principal: str) -> None:
        self._devices.pop(principal, None)
