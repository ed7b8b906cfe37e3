from tests.support import JAN_1, eur, make_billing, subscribe


def test_january_is_earned_in_january():
    app, _ = make_billing()
    app.invoicing.renew(subscribe(app).id, JAN_1)
    assert app.revenue.earned_in("EUR", JAN_1) == eur("31")
