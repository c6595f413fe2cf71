from decimal import Decimal
from unittest import TestCase

from tally.total import total


class TotalTest(TestCase):
    def test_tax_is_added(self) -> None:
        assert str(total([Decimal(10), Decimal(5)], Decimal("0.2"), "EUR")) == "18.00"
