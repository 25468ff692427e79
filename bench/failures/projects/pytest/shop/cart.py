from decimal import ROUND_HALF_UP, Decimal

COUPONS = {"WELCOME": 10, "SPRING": 25}


def subtotal(items):
    return sum((Decimal(price) * count for price, count in items), Decimal(0))


def total(items, coupon=None):
    percent = COUPONS[coupon.upper()] if coupon else 0
    amount = subtotal(items) * (100 - percent) / 100
    return amount.quantize(Decimal("0.01"), rounding=ROUND_HALF_UP)
