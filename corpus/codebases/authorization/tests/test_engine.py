from dataclasses import replace

import pytest

from authorization.bindings import Effect
from authorization.errors import Forbidden
from authorization.resources import Resource

TEAM = Resource.parse("/acme/web")
PAGE = Resource.parse("/acme/web/home")


def test_a_binding_reaches_down_and_through_groups(service, owner, person):
    member = person("member")
    inner, outer = service.directory.add_group("inner"), service.directory.add_group("outer")
    service.admin.join(owner, outer, inner)
    service.admin.join(owner, inner, member.principal)
    service.admin.bind(owner, outer, "editor", TEAM)
    assert service.engine.check(member, "documents.write", PAGE).allowed
    assert not service.engine.check(member, "documents.write", Resource.parse("/acme/website")).allowed
    assert [row.through for row in service.reports.access_to(owner, PAGE)] == [outer, owner.principal]


@pytest.mark.parametrize(("ip", "allowed"), [("10.1.2.3", True), ("192.0.2.1", False), ("unknown", False)])
def test_a_conditional_deny_fails_closed(service, owner, person, ip, allowed):
    member = person("member")
    service.admin.bind(owner, member.principal, "viewer", TEAM)
    service.admin.bind(
        owner, member.principal, "viewer", PAGE, effect=Effect.DENY, condition='not ip within "10.0.0.0/8"'
    )
    assert service.engine.check(replace(member, attributes={"ip": ip}), "documents.read", PAGE).allowed is allowed


def test_bindings_expire(service, owner, person):
    member = person("member")
    service.admin.bind(owner, member.principal, "viewer", TEAM, lifetime=60)
    assert service.engine.check(member, "documents.read", PAGE).allowed
    service.clock.advance(60)
    assert not service.engine.check(member, "documents.read", PAGE).allowed


def test_nobody_grants_more_than_they_hold(service, owner, person):
    lead = person("lead")
    service.admin.bind(owner, lead.principal, "admin", TEAM)
    with pytest.raises(Forbidden):
        service.admin.bind(lead, lead.principal, "accountant", TEAM)
