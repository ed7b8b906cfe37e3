import pytest

from authorization.errors import SecondFactorRequired, Throttled, Unauthenticated
from authorization.resources import ROOT
from authorization.totp import code_at


def test_guessing_is_throttled(service, owner, password):
    for _ in range(8):
        with pytest.raises(Unauthenticated):
            service.login.sign_in("owner@example.com", "guess")
    with pytest.raises(Throttled):
        service.login.sign_in("OWNER@example.com", password)
    assert service.audit.first_broken() is None


def test_an_enrolled_user_needs_a_code(service, owner, password):
    secret = service.authenticators.begin_enrolment(owner.principal)
    service.authenticators.confirm_enrolment(owner.principal, code_at(secret, service.clock()))
    service.clock.advance(30)
    with pytest.raises(SecondFactorRequired):
        service.login.sign_in("owner@example.com", password)
    token = service.login.sign_in("owner@example.com", password, code_at(secret, service.clock()))
    assert service.authenticate(token).second_factor


def test_a_key_is_limited_to_its_scope(service, owner):
    _, secret = service.api_keys.issue(owner, "ci", ["deployments.read"], ROOT)
    assert service.engine.allowed_actions(service.authenticate(secret), ROOT) == {"deployments.read"}
