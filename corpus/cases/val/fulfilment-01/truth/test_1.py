from contextlib import suppress

from fulfilment.errors import OutOfStock
from tests.support import World


class Interleaving:
    """Stands in for a reentrant lock, and lets a rival in the first time that it is wholly released."""

    def __init__(self, rival):
        self.rivals = [rival]
        self.depth = 0

    def __enter__(self):
        self.depth += 1

    def __exit__(self, *_):
        self.depth -= 1
        if self.depth == 0 and self.rivals:
            self.rivals.pop()()


def test_two_marketplaces_leave_the_shop_its_units():
    world = World()
    world.stock("MUG", 10)
    inventory = world.app.inventory

    def set_aside(owner):
        with suppress(OutOfStock):
            inventory.set_aside(owner, "AMS", "MUG", 6, leave=3)

    inventory._lock = Interleaving(lambda: set_aside("second"))
    set_aside("first")
    assert inventory.available("AMS", "MUG") == 4
