import pytest

from fulfilment.errors import CarrierError
from fulfilment.models import ReturnReason
from tests.support import World


def test_a_failed_request_claims_nothing():
    world = World()
    world.stock("MUG", 1)
    shipment = world.ship(MUG=1)
    world.scan(shipment)
    world.broker_down = True
    with pytest.raises(CarrierError):
        world.app.returns.request("c1", shipment.id, {"MUG": 1}, ReturnReason.UNWANTED)
    assert world.app.returns.returnable("c1", shipment.id) == {"MUG": 1}
