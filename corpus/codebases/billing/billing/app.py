"""Builds the services and connects them."""

from billing.catalog import Catalog
from billing.collection import Collector
from billing.coupons import Coupons
from billing.customers import Customers
from billing.events import Outbox
from billing.gateway import Gateway, Transport
from billing.invoicing import Invoicing
from billing.ledger import Ledger
from billing.nightly import NightlyRun
from billing.reports import Reports
from billing.store import Store
from billing.subscriptions import Subscriptions
from billing.usage import Meter


class Billing:
    def __init__(self, transport: Transport) -> None:
        self.store = Store()
        self.gateway = Gateway(transport)
        self.outbox = Outbox(self.store)
        self.ledger = Ledger(self.store)
        self.catalog = Catalog(self.store)
        self.coupons = Coupons(self.store)
        self.meter = Meter(self.store)
        self.customers = Customers(self.store, self.outbox)
        self.subscriptions = Subscriptions(self.store, self.catalog, self.outbox)
        self.invoicing = Invoicing(self.store, self.subscriptions, self.meter, self.ledger, self.outbox)
        self.collector = Collector(self.store, self.gateway, self.subscriptions, self.ledger, self.outbox)
        self.nightly = NightlyRun(self.store, self.invoicing, self.collector)
        self.reports = Reports(self.store)
