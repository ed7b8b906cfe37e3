import csv
from decimal import Decimal

from billing.models import Plan
from billing.money import Money
from tests.support import JAN_1, make_billing, subscribe


def test_yen_are_exported_whole():
    app, _ = make_billing()
    app.catalog.publish(Plan("team-jp", "Team", Money(3200, "JPY")))
    app.invoicing.renew(subscribe(app, country="JP", currency="JPY", plan="team-jp").id, JAN_1)
    rows = csv.DictReader(app.revenue.export_csv("JPY").splitlines())
    assert sum(Decimal(row["amount"]) for row in rows) == 3200
