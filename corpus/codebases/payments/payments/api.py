"""The merchant-facing API. Amounts are minor units of the merchant's currency."""

from functools import partial

from payments.app import App
from payments.errors import PaymentsError
from payments.http import Request, Response, Router
from payments.merchants import Merchant
from payments.money import Money
from payments.pagination import DEFAULT_LIMIT

router = Router()


class Api:
    def __init__(self, app: App) -> None:
        self._app = app

    def handle(self, request: Request) -> Response:
        try:
            merchant = self._app.merchants.authenticate(request.api_key)
            handler, arguments = router.match(request)
            action = partial(handler, self._app, merchant, request, **arguments)
            if request.method == "POST" and request.idempotency_key is not None:
                identity = [request.path, request.params]
                return Response(200, self._app.idempotency.run(merchant.id, request.idempotency_key, identity, action))
            return Response(200, action())
        except PaymentsError as error:
            return Response(error.status, error.to_json())


@router.route("POST", "/payments")
def create_payment(app: App, merchant: Merchant, request: Request) -> dict:
    amount = Money(request.integer("amount"), merchant.currency)
    return app.charges.authorize(merchant, request.text("card"), amount, request.text("description", "")).to_json()


@router.route("GET", "/payments")
def list_payments(app: App, merchant: Merchant, request: Request) -> dict:
    page = app.payments.page(merchant.id, request.integer("after", 0), request.integer("limit", DEFAULT_LIMIT))
    return {"data": [payment.to_json() for payment in page.items], "cursor": page.cursor, "has_more": page.has_more}


@router.route("GET", "/payments/{payment_id}")
def show_payment(app: App, merchant: Merchant, request: Request, payment_id: str) -> dict:
    return app.payments.get(payment_id, merchant.id).to_json()


@router.route("POST", "/payments/{payment_id}/capture")
def capture_payment(app: App, merchant: Merchant, request: Request, payment_id: str) -> dict:
    return app.charges.capture(merchant, payment_id).to_json()


@router.route("POST", "/payments/{payment_id}/void")
def void_payment(app: App, merchant: Merchant, request: Request, payment_id: str) -> dict:
    return app.charges.void(merchant, payment_id).to_json()


@router.route("POST", "/payments/{payment_id}/refunds")
def create_refund(app: App, merchant: Merchant, request: Request, payment_id: str) -> dict:
    amount = Money(request.integer("amount"), merchant.currency)
    return app.refunds.create(merchant, payment_id, amount).to_json()


@router.route("GET", "/payments/{payment_id}/refunds")
def list_refunds(app: App, merchant: Merchant, request: Request, payment_id: str) -> dict:
    return {"data": [refund.to_json() for refund in app.refunds.for_payment(merchant, payment_id)]}


@router.route("GET", "/balance")
def show_balance(app: App, merchant: Merchant, request: Request) -> dict:
    return {"currency": merchant.currency, "available": app.ledger.owed_to(merchant.id, merchant.currency).minor}


@router.route("POST", "/payouts")
def create_payout(app: App, merchant: Merchant, request: Request) -> dict:
    return app.payouts.create(merchant, Money(request.integer("amount"), merchant.currency)).to_json()
