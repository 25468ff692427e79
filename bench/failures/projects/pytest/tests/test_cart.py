from decimal import Decimal

import pytest

from shop.cart import subtotal, total


@pytest.mark.parametrize("count", range(1, 13))
def test_subtotal_grows_with_count(count):
    assert subtotal([("2.00", count)]) == 2 * count


def test_empty_cart_is_free():
    assert total([]) == 0


def test_half_a_cent_rounds_up():
    assert total([("10.25", 1)], coupon="WELCOME") == Decimal("9.23")


def test_coupon_in_lower_case():
    assert total([("20.00", 2)], coupon="spring") == Decimal("30.00")
