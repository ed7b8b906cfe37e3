"""The daily run: renew, collect, write off. It is safe to run twice."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from billing.collection import Collector
from billing.errors import BillingError
from billing.invoicing import Invoicing
from billing.models import InvoiceStatus, SubscriptionStatus
from billing.store import Store

log = logging.getLogger(__name__)


@dataclass
class RunReport:
    issued: list[str] = field(default_factory=list)
    paid: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    written_off: list[str] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def isolating(self, record_id: str) -> Iterator[None]:
        """One bad record must not keep everyone else from being billed."""
        try:
            yield
        except (BillingError, OSError) as error:
            log.exception("the nightly run skipped %s", record_id)
            self.errors[record_id] = str(error)


class NightlyRun:
    def __init__(self, store: Store, invoicing: Invoicing, collector: Collector) -> None:
        self._store = store
        self._invoicing = invoicing
        self._collector = collector

    def run(self, today: date) -> RunReport:
        report = RunReport()
        for subscription in self._store.subscriptions.where(lambda s: s.status is not SubscriptionStatus.CANCELLED):
            with report.isolating(subscription.id):
                report.issued += [invoice.id for invoice in self._invoicing.renew(subscription.id, today)]
        for invoice in self._collector.due(today):
            with report.isolating(invoice.id):
                paid = self._collector.collect(invoice.id, today).status is InvoiceStatus.PAID
                (report.paid if paid else report.declined).append(invoice.id)
        for invoice in self._collector.hopeless(today):
            with report.isolating(invoice.id):
                report.written_off.append(self._collector.write_off(invoice.id, today).id)
        return report
