from typing import Any

from django import forms
from django.http import QueryDict

from briefs.routines.actions import MAX_OPEN, SETTINGS
from briefs.routines.models import Routine
from trident.accounts.clock import zones
from trident.accounts.forms import Text
from trident.budgets.forms import LimitsForm


class RoutineForm(LimitsForm):
    name = forms.CharField(required=False)
    enabled = forms.BooleanField(required=False)
    schedule = forms.CharField(widget=forms.TextInput({"class": "code", "list": "schedules", "autocapitalize": "off"}))
    zone = forms.ChoiceField(choices=lambda: [(zone, zone) for zone in zones()])
    max_open = forms.IntegerField(min_value=1, max_value=MAX_OPEN)
    prompt = Text(required=False, widget=forms.Textarea({"rows": 5}))

    def __init__(self, data: QueryDict | None, routine: Routine) -> None:
        super().__init__(data, routine.budget)
        self.initial = {**self.initial, **{name: getattr(routine, name) for name in SETTINGS}}
        self.routine = routine

    @property
    def settings(self) -> dict[str, Any]:
        given = {name: self.cleaned_data[name] for name in SETTINGS if name != "budget"}
        return given | {"budget": self.limits if self.routine.calls_a_model else None}
