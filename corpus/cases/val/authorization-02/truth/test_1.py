from contextlib import suppress

from authorization.caller import Caller
from authorization.clock import ManualClock
from authorization.errors import AuthError
from authorization.resources import ROOT
from authorization.service import Service

PASSWORD = "a long enough phrase"


def test_a_weak_password_can_be_corrected():
    service = Service(ManualClock(), password_rounds=10)
    owner = service.bootstrap("owner@example.com", "Owner", PASSWORD)
    service.invitations.invite(Caller(owner.principal, True), "new@example.com", "viewer", ROOT)
    token = service.outbox.drain()[-1].body.partition("#token=")[2].split()[0]
    for password in ("short", PASSWORD):
        with suppress(AuthError):
            service.invitations.accept(token, "New", password)
    user = service.directory.find_by_email("new@example.com")
    assert service.engine.check(Caller(user.principal), "documents.read", ROOT).allowed
