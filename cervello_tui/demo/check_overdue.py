"""Fails where an invoice counts as overdue on its due date. Run it from the root of the lab repository."""

import sys
from datetime import date
from importlib import import_module

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, ".")
    invoices = import_module("billing.invoices")
    due = date(2024, 3, 31)
    if invoices.is_overdue(invoices.Invoice(order_id=1, total=1000, due=due), today=due):
        sys.exit(f"An invoice due on {due} already counts as overdue on {due}.")
    print("An invoice is not overdue on its due date.")
