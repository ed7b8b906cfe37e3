import pytest

from authorization.caller import Caller
from authorization.clock import ManualClock
from authorization.service import Service


@pytest.fixture
def password():
    return "a long enough phrase"


@pytest.fixture
def service():
    return Service(ManualClock(), password_rounds=10)


@pytest.fixture
def owner(service, password):
    return Caller(service.bootstrap("owner@example.com", "Owner", password).principal, second_factor=True)


@pytest.fixture
def person(service, owner, password):
    def add(name):
        user = service.directory.add_user(f"{name}@example.com", name)
        service.passwords.set(user.principal, password)
        return Caller(user.principal, second_factor=True)

    return add
