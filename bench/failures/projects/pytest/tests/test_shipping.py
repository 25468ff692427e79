import pytest

from shop.shipping import RATES, postage


@pytest.mark.parametrize("zone", RATES)
@pytest.mark.parametrize("grams, steps", [(1, 1), (499, 1), (500, 1), (501, 2), (1000, 2), (2400, 5)])
def test_postage(zone, grams, steps):
    assert postage(zone, grams) == RATES[zone] * steps
