from datetime import UTC, datetime, timedelta, timezone

from fulfilment.addresses import parse_address
from fulfilment.app import Fulfilment
from fulfilment.models import Scan, ScanKind
from fulfilment.products import Product, Size
from fulfilment.warehouses import Bin, Warehouse

MONDAY = datetime(2025, 3, 3, 9, tzinfo=UTC)
HOME = parse_address("A. Customer", "Dorpsstraat 1", "1234 ab", "Utrecht", "nl")
SHELF = Bin.parse("A-01-1")
PRODUCTS = (
    Product("MUG", "Mug", 350, Size(110, 90, 100), 1200, "691200", "PT"),
    Product("TEA", "Green tea", 120, Size(120, 70, 60), 650, "090210", "JP", perishable=True),
    Product("GAS", "Gas cartridge", 380, Size(110, 110, 90), 800, "271113", "FR", hazardous=True),
)


class World:
    """The application, with a clock that tests move and a label broker that they can take down."""

    def __init__(self):
        self.now = MONDAY
        self.broker_down = False
        self.requests = []
        self.app = Fulfilment(self._broker, b"test", lambda: self.now)
        for product in PRODUCTS:
            self.app.records.products.add(product.sku, product)
        for code, postcode, city, country in (("AMS", "1043AA", "Amsterdam", "NL"), ("LEJ", "04103", "Leipzig", "DE")):
            address = parse_address("Goods in", "Dock 1", postcode, city, country)
            self.app.records.warehouses.add(code, Warehouse(code, address, timezone(timedelta(hours=1))))

    def _broker(self, operation, request):
        if self.broker_down:
            raise TimeoutError("no answer")
        self.requests.append((operation, request))
        return {"tracking_number": f"T-{request['reference']}", "receipt": f"R-{request['reference']}"}

    def stock(self, sku, quantity, warehouse="AMS", expires_on=None):
        return self.app.inventory.receive(warehouse, sku, quantity, SHELF, expires_on)

    def order(self, order_id="O1", **items):
        return self.app.orders.place(order_id, "c1", HOME, items.items())

    def pick(self, warehouse="AMS"):
        wave = self.app.picking.start_wave(warehouse, "picker-1")
        for position, pick in enumerate(wave.picks):
            self.app.picking.confirm(wave.id, position, pick.sku)
        return self.app.picking.close(wave.id)

    def ship(self, order_id="O1", **items):
        self.order(order_id, **items)
        [shipment] = self.pick()
        self.app.shipping.pack(shipment.id)
        return self.app.shipping.dispatch(shipment.id)

    def scan(self, shipment, kind=ScanKind.DELIVERED, at=None):
        for label in shipment.labels:
            scan = Scan(f"{label.tracking_number}:{kind}", label.tracking_number, kind, at or self.now)
            self.app.tracking.record(scan)
