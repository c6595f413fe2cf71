from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


def total(lines: list[Decimal], tax_rate: Decimal, currency: str) -> Decimal:
    taxed = (line * (1 + tax_rate) for line in lines)
    return sum((line.quantize(CENT, ROUND_HALF_UP) for line in taxed), Decimal(0))
