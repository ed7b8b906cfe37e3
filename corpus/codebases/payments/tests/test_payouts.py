def test_a_payout_cannot_exceed_the_balance(shop):
    shop.sell()
    assert shop.post("/payouts", amount=shop.balance() + 1).status == 409


def test_an_unanswered_transfer_is_sent_once(app, shop):
    shop.sell()
    app.gateway.answers_to_drop = 3
    assert shop.post("/payouts", amount=5_000).body["state"] == "pending"
    app.housekeeping()
    assert len(app.gateway.transfers) == 1
    assert shop.balance() == 4_680


def test_a_refused_transfer_restores_the_balance(open_shop):
    shop = open_shop(bank_account="bank_bad")
    shop.sell()
    assert shop.post("/payouts", amount=5_000).status == 402
    assert shop.balance() == 9_680
