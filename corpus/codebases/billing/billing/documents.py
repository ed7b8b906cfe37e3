"""Plain-text documents for customers."""

from datetime import timedelta

from billing.models import Customer, Invoice
from billing.money import Money
from billing.periods import Period

WIDTH = 72


def row(label: str, amount: Money) -> str:
    figure = str(amount)
    return f"{label:<{WIDTH - len(figure) - 1}} {figure}"


def span(period: Period) -> str:
    return f"{period.start:%d %b %Y} to {period.end - timedelta(days=1):%d %b %Y}"


def addressee(customer: Customer) -> list[str]:
    lines = [customer.name, customer.country]
    if customer.vat_number:
        lines.append(f"VAT number {customer.vat_number}")
    return lines


def render_invoice(invoice: Invoice, customer: Customer) -> str:
    lines = [f"Invoice {invoice.id}", f"Issued {invoice.issued_on}, due {invoice.due_on}", "", *addressee(customer), ""]
    for line in invoice.lines:
        label = line.description if line.quantity == 1 else f"{line.description} x {line.quantity:,}"
        lines += [row(label, line.amount), f"  {span(line.period)}"]
    lines += ["-" * WIDTH, row("Subtotal", invoice.subtotal), row("VAT", invoice.tax), row("Total", invoice.total)]
    return "\n".join(lines) + "\n"
