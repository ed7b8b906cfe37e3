from payments.webhooks import deliver_due, verify


def test_events_are_signed_and_redelivered(app, shop):
    app.merchants.set_webhook(shop.merchant.id, "https://shop.example/hooks")
    shop.authorize()
    statuses = [500, 200]

    def transport(url, body, headers):
        assert verify(shop.merchant.webhook_secret, headers["Signature"], body, app.clock.now())
        return statuses.pop(0)

    assert deliver_due(app.outbox, app.merchants, app.clock, transport) == 0
    app.clock.sleep(60)
    assert deliver_due(app.outbox, app.merchants, app.clock, transport) == 1
