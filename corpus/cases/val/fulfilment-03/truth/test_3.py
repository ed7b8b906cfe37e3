from fulfilment.models import ReturnReason
from tests.support import World


def test_a_return_adds_to_the_stock():
    world = World()
    world.stock("MUG", 50)
    shipment = world.ship(MUG=2)
    world.scan(shipment)
    entry = world.app.returns.request("c1", shipment.id, {"MUG": 1}, ReturnReason.UNWANTED)
    world.app.returns_desk.receive(entry.id, as_new={"MUG": 1}, damaged={})
    assert world.app.inventory.available("AMS", "MUG") == 49
