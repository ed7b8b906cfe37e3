from contextlib import suppress

from authorization.clock import ManualClock
from authorization.errors import AuthError
from authorization.service import Service

PASSWORD = "a long enough phrase"


def test_a_reset_ends_existing_sessions():
    service = Service(ManualClock(), password_rounds=10)
    owner = service.bootstrap("owner@example.com", "Owner", PASSWORD)
    stolen = service.login.sign_in(owner.email, PASSWORD)
    service.recovery.request(owner.email)
    token = service.outbox.drain()[-1].body.partition("#token=")[2].split()[0]
    service.recovery.complete(token, "quite another phrase")
    intruder = None
    with suppress(AuthError):
        intruder = service.authenticate(stolen)
    assert intruder is None
