from more_itertools import last


class ForwardOnly:
    __reversed__ = None

    def __iter__(self):
        return iter([1, 2, 3])


def test_an_iterable_that_cannot_be_reversed_has_a_last_item():
    assert last(ForwardOnly(), "default") == 3
