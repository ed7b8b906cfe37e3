"""Wires the services together."""

from payments.charges import Charges
from payments.clock import Clock, ManualClock
from payments.db import Database
from payments.events import Outbox
from payments.gateway import Gateway
from payments.idempotency import IdempotencyKeys
from payments.ledger import Ledger
from payments.merchants import Merchants
from payments.payouts import Payouts
from payments.refunds import Refunds
from payments.sandbox import SandboxGateway
from payments.store import PaymentStore


class App:
    def __init__(self, db: Database, clock: Clock, gateway: Gateway) -> None:
        self.db = db
        self.clock = clock
        self.gateway = gateway
        self.merchants = Merchants(db)
        self.payments = PaymentStore(db)
        self.ledger = Ledger(db, clock)
        self.outbox = Outbox(db, clock)
        self.idempotency = IdempotencyKeys(db, clock)
        self.charges = Charges(db, clock, gateway, self.payments, self.ledger, self.outbox)
        self.refunds = Refunds(db, clock, gateway, self.payments, self.ledger, self.outbox)
        self.payouts = Payouts(db, clock, gateway, self.ledger, self.outbox)

    @classmethod
    def sandbox(cls) -> "App":
        clock = ManualClock()
        return cls(Database(), clock, SandboxGateway(clock))

    def housekeeping(self) -> None:
        """Run every few minutes by a single scheduler."""
        self.refunds.resume_pending()
        self.payouts.resume_pending()
        self.idempotency.purge()
