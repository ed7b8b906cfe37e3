from contextlib import suppress

from billing.errors import InvalidState
from billing.models import Coupon
from tests.support import JAN_1, make_billing, subscribe


def test_a_single_use_coupon_is_redeemed_once():
    app, _ = make_billing()
    app.coupons.create(Coupon("ONCE", percent_off=100, max_redemptions=1))
    for _ in range(3):
        with suppress(InvalidState):
            app.coupons.redeem(subscribe(app).id, "ONCE", JAN_1)
    assert app.coupons.redemptions("ONCE") == 1
