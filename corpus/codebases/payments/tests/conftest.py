import pytest

from payments.api import Api
from payments.app import App
from payments.http import Request


class Shop:
    """A merchant, talking to the API."""

    def __init__(self, app, currency="USD", bank_account="bank_1"):
        self.api = Api(app)
        self.merchant, self.key = app.merchants.register("Shop", currency, bank_account)

    def get(self, path, **params):
        return self.api.handle(Request("GET", path, self.key, params))

    def post(self, path, once=None, **params):
        return self.api.handle(Request("POST", path, self.key, params, once))

    def authorize(self, amount=10_000):
        return self.post("/payments", card="card_1", amount=amount).body["id"]

    def sell(self, amount=10_000):
        return self.post(f"/payments/{self.authorize(amount)}/capture").body["id"]

    def balance(self):
        return self.get("/balance").body["available"]


@pytest.fixture
def app():
    app = App.sandbox()
    yield app
    app.db.close()


@pytest.fixture
def open_shop(app):
    return lambda **options: Shop(app, **options)


@pytest.fixture
def shop(open_shop):
    return open_shop()
