from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from trident.accounts.forms import ActionForm
from trident.budgets.amounts import Amounts
from trident.projects.limits import Limits


class LimitsForm(ActionForm):
    """People think in minutes, so it asks for those."""

    usd = forms.DecimalField(required=False, min_value=Decimal("0.01"), max_value=10**7, localize=False)
    tokens = forms.IntegerField(required=False, min_value=1, max_value=10**13)
    minutes = forms.FloatField(required=False, min_value=0.01, max_value=10**7)

    def __init__(self, data: QueryDict | None, amounts: Amounts | None = None, **options: Any) -> None:
        initial = {unit: f"{amount:.15g}" for unit, amount in (amounts or {}).items()}
        if amounts and "seconds" in amounts:
            initial["minutes"] = f"{round(amounts['seconds'] / 60, 3):.15g}"
        super().__init__(data, initial=initial, **options)

    @property
    def limits(self) -> Limits:
        usd, tokens, minutes = (self.cleaned_data[name] for name in ("usd", "tokens", "minutes"))
        return Limits(usd=usd and float(usd), tokens=tokens, seconds=minutes and round(minutes * 60))
