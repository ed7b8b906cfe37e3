from contextlib import suppress

from authorization.caller import Caller
from authorization.clock import ManualClock
from authorization.errors import AuthError
from authorization.service import Service

PASSWORD = "a long enough phrase"


def test_a_member_cannot_lock_the_owner_out():
    service = Service(ManualClock(), password_rounds=10)
    owner = service.bootstrap("owner@example.com", "Owner", PASSWORD)
    member = Caller(service.directory.add_user("member@example.com", "Member").principal)
    with suppress(AuthError):
        service.recovery.force(member, owner.principal)
    assert service.passwords.matches(owner.principal, PASSWORD)
