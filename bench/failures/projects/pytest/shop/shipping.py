import math

RATES = {"home": 4, "europe": 9, "world": 15}


def postage(zone, grams):
    return RATES[zone] * math.ceil(grams / 500)
