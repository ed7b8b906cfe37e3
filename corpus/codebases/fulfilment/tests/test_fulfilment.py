from collections import Counter
from datetime import date, timedelta

import pytest

from fulfilment.errors import CarrierError
from fulfilment.models import OrderStatus, Stage
from fulfilment.recalls import recall
from tests.support import HOME, MONDAY, SHELF, World


def test_an_order_reaches_the_door():
    world = World()
    lot = world.stock("MUG", 5)
    world.stock("GAS", 1)
    shipment = world.ship(MUG=2, GAS=1)
    world.scan(shipment)
    assert shipment.stage is Stage.DELIVERED
    assert len(shipment.labels) == 2
    assert (lot.on_hand, lot.held) == (3, 0)


def test_an_order_is_split_only_when_it_must_be():
    world = World()
    world.stock("MUG", 2)
    world.stock("MUG", 4, "LEJ")
    assert len(world.order("O1", MUG=3).shipment_ids) == 1
    assert len(world.order("O2", MUG=3).shipment_ids) == 2


def test_the_first_sellable_lot_to_expire_goes_first():
    world = World()
    lots = [world.stock("TEA", 5, expires_on=date(2025, month, 20)) for month in (9, 3, 6)]
    world.order(TEA=6)
    assert [lot.held for lot in lots] == [1, 0, 5]


def test_a_delivery_fills_a_backorder():
    world = World()
    order = world.order(MUG=2)
    assert order.status is OrderStatus.BACKORDERED
    purchase = world.app.purchasing.order("Pottery", "AMS", {"MUG": 2})
    world.app.purchasing.receive(purchase.id, "MUG", 2, SHELF)
    assert world.app.orders.fill_backorders() == [order]
    world.app.orders.cancel("c1", order.id)
    assert world.app.inventory.available("AMS", "MUG") == 2


def test_packing_can_be_tried_again():
    world = World()
    world.stock("MUG", 1)
    world.order(MUG=1)
    [shipment] = world.pick()
    world.broker_down = True
    with pytest.raises(CarrierError):
        world.app.shipping.pack(shipment.id)
    world.broker_down = False
    assert world.app.shipping.pack(shipment.id).stage is Stage.PACKED


def test_friday_evening_orders_leave_on_monday():
    warehouse = World().app.records.warehouses["AMS"]
    assert warehouse.dispatch_day(MONDAY + timedelta(days=4, hours=6)) == date(2025, 3, 10)


def test_fast_sellers_are_reordered():
    world = World()
    world.stock("MUG", 30)
    world.ship(MUG=28)
    [suggestion] = world.app.replenishment.suggest("AMS", lead_days=7)
    assert (suggestion.sku, suggestion.quantity) == ("MUG", 26)


def test_a_large_difference_needs_a_second_counter():
    world = World()
    lot = world.stock("MUG", 30)
    assert [world.app.counts.submit(lot.id, counter, 10) for counter in ("p1", "p1", "p2")] == [False, False, True]
    assert lot.on_hand == 10
    assert world.app.counts.due("AMS", limit=5) == []


def test_express_is_offered_when_it_is_sooner():
    world = World()
    world.stock("MUG", 1, "LEJ")
    options = world.app.estimates.options(Counter(MUG=1), HOME)
    assert [option.last_arrival for option in options] == [date(2025, 3, 10), date(2025, 3, 4)]


def test_a_recall_finds_every_unit():
    world = World()
    lot = world.stock("MUG", 5)
    world.ship("O1", MUG=1)
    waiting = world.order("O2", MUG=1)
    found = recall(world.app.records, world.app.inventory, lot.id)
    assert (found.shipments_to_stop, found.customers_to_warn) == (waiting.shipment_ids, {"c1"})
