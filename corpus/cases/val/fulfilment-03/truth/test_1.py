from datetime import date, timedelta

from fulfilment.models import ScanKind
from tests.support import MONDAY, World


def test_a_late_scan_does_not_shorten_the_window():
    world = World()
    world.stock("MUG", 1)
    shipment = world.ship(MUG=1)
    world.now = MONDAY + timedelta(days=4)
    world.scan(shipment)
    world.scan(shipment, ScanKind.IN_TRANSIT, at=MONDAY)
    assert world.app.returns.last_day("c1", shipment.id) == date(2025, 4, 6)
