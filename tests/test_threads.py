import pytest

from core.threads import in_advance


@pytest.mark.parametrize("threads", [1, 4])
def test_results_come_in_order_and_only_a_few_are_made_early(threads):
    pieces = iter(range(50))
    results = in_advance(lambda piece: piece**2, pieces, threads)
    assert next(results) == 0
    assert next(pieces) <= threads + 1
    assert list(in_advance(abs, range(0, -50, -1), threads)) == list(range(50))


def test_one_thread_works_in_the_order_of_the_pieces():
    worked = []
    list(in_advance(worked.append, range(50), most_threads=1))
    assert worked == list(range(50))


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_advance(lambda piece: 1 / piece, [1, 0, 2]))
