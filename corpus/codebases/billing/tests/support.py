from datetime import date
from fractions import Fraction

from billing.app import Billing
from billing.models import Plan
from billing.money import Money
from billing.pricing import MeteredPrice, Tier

JAN_1 = date(2025, 1, 1)


def eur(text):
    return Money.parse(text, "EUR")


class Processor:
    def __init__(self):
        self.answers = {}
        self.moved = []
        self.decline_with = None

    def __call__(self, path, body, headers):
        key = headers["Idempotency-Key"]
        if key not in self.answers:
            if self.decline_with:
                self.answers[key] = {"status": "failed", "code": self.decline_with}
            else:
                self.moved.append((path, body["amount"]))
                self.answers[key] = {"status": "succeeded", "id": f"tx_{len(self.moved)}"}
        return self.answers[key]


def make_billing():
    processor = Processor()
    app = Billing(processor)
    calls = MeteredPrice("calls", (Tier(1000, Fraction(1)), Tier(None, Fraction(1, 2))), included=100)
    app.catalog.publish(Plan("team", "Team", eur("31.00"), metered=(calls,)))
    return app, processor


def subscribe(app, *, seats=1, country="NL", currency="EUR", plan="team", day=JAN_1):
    customer = app.customers.register("Example Ltd", "accounts@example.com", country, currency)
    app.customers.set_card(customer.id, "tok_visa")
    return app.subscriptions.start(customer.id, plan, seats, day)
