from payments.clock import DAY
from payments.reconciliation import reconcile


def test_capture_credits_the_amount_less_the_fee(shop):
    shop.sell(10_000)
    assert shop.balance() == 10_000 - 290 - 30


def test_a_declined_card_is_recorded(shop):
    assert shop.post("/payments", card="card_bad", amount=500).status == 402
    assert [payment["state"] for payment in shop.get("/payments").body["data"]] == ["failed"]


def test_an_old_authorization_cannot_be_captured(app, shop):
    payment = shop.authorize()
    app.clock.sleep(7 * DAY)
    assert shop.post(f"/payments/{payment}/capture").status == 409


def test_a_repeated_request_is_replayed(app, shop):
    first = shop.post("/payments", once="k", card="card_1", amount=500)
    assert shop.post("/payments", once="k", card="card_1", amount=500) == first
    assert shop.post("/payments", once="k", card="card_1", amount=600).status == 409
    assert len(app.gateway.holds) == 1


def test_merchants_see_their_own_payments(shop, open_shop):
    assert open_shop().get(f"/payments/{shop.sell()}").status == 404


def test_refunds_stop_at_the_captured_amount(app, shop):
    payment = shop.sell(1_000)
    assert shop.post(f"/payments/{payment}/refunds", amount=700).body["state"] == "succeeded"
    assert shop.post(f"/payments/{payment}/refunds", amount=301).status == 409
    assert reconcile(app.payments, app.gateway.feed(0)) == []
