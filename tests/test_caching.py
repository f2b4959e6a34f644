import weakref

from core.caching import memoized


class Squares:
    def __init__(self):
        self.asked = []

    @memoized(2)
    def of(self, number):
        self.asked.append(number)
        return number**2


def test_each_owner_keeps_its_latest_results():
    one = Squares()
    other = Squares()
    assert [one.of(number) for number in (2, 3, 2, 4, 2, 3)] == [4, 9, 4, 16, 4, 9]
    other.of(2)
    assert (one.asked, other.asked) == ([2, 3, 4, 3], [2])


def test_results_do_not_keep_their_owner_alive():
    owner = Squares()
    owner.of(2)
    reference = weakref.ref(owner)
    del owner
    assert reference() is None
