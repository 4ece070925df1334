import pytest

from dedupe import dedupe


@pytest.mark.parametrize("size", [100, 2000])
def test_dedupe(benchmark, size):
    items = list(range(size)) * 2
    assert benchmark(dedupe, items) == list(range(size))
