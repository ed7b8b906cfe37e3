from authorization.caller import Caller
from authorization.clock import HOUR, ManualClock
from authorization.resources import ROOT
from authorization.service import Service


def test_closing_ends_the_access_at_once():
    service = Service(ManualClock(), password_rounds=10)
    owner = Caller(service.bootstrap("owner@example.com", "Owner", "a long enough phrase").principal, True)
    member = Caller(service.directory.add_user("member@example.com", "Member").principal, True)
    elevation = service.elevations.request(member, "editor", ROOT, HOUR, "incident")
    service.elevations.approve(owner, elevation.id)
    service.engine.require(member, "documents.delete", ROOT)
    service.elevations.close(owner, elevation.id)
    assert not service.engine.check(member, "documents.delete", ROOT).allowed
