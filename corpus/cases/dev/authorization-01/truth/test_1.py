from authorization.caller import Caller
from authorization.clock import HOUR, ManualClock
from authorization.resources import ROOT
from authorization.service import Service


def test_one_approval_does_not_open_the_secrets():
    service = Service(ManualClock(), password_rounds=10)
    owner = Caller(service.bootstrap("owner@example.com", "Owner", "a long enough phrase").principal, True)
    member = Caller(service.directory.add_user("member@example.com", "Member").principal, True)
    service.elevations.approve(owner, service.elevations.request(member, "operator", ROOT, HOUR, "incident").id)
    assert not service.engine.check(member, "secrets.read", ROOT).allowed
