from typing import Any

from django import forms
from django.http import QueryDict

from trident.accounts.forms import ActionForm, Text
from trident.jobs.models import Action, Decision


def _reply() -> Text:
    """A text area, where Enter makes a new line and presses no button."""
    return Text(required=False, widget=forms.Textarea({"rows": 1, "data-shortcut": "r", "data-does": "Write a reply"}))


class DecisionForm(ActionForm):
    message = _reply()

    def __init__(self, data: QueryDict | None, decision: Decision) -> None:
        super().__init__(data)
        self.decision = decision
        self.fields["findings"] = forms.MultipleChoiceField(
            choices=[(each, each) for each in decision.findings], required=False
        )
        self._questions: list[dict[str, Any]] = decision.subject.get("questions", [])
        for index, question in enumerate(self._questions):
            choices = list(enumerate(question["options"]))
            self.fields[f"option_{index}"] = forms.TypedChoiceField(
                choices=choices, coerce=int, empty_value=None, required=False
            )
            self.fields[f"answer_{index}"] = _reply()

    @property
    def action(self) -> str:
        """An option's button sends its own name in place of an action's."""
        return str(self.data.get("action", Action.ANSWER))

    @property
    def questions(self) -> list[dict[str, Any]]:
        return [
            question | {"option": self[f"option_{index}"], "answer": self[f"answer_{index}"]}
            for index, question in enumerate(self._questions)
        ]

    def carried_to(self, successor: Decision) -> "DecisionForm":
        """The form of the card that replaced this one, holding what was typed here."""
        form = DecisionForm(None, successor)
        typed = self.cleaned_data.get("message") or self.data.get("message", "")
        form.initial = {"message": typed, "answer_0": typed}
        return form

    def clean(self) -> None:
        """The answers become one message, numbered as the questions are."""
        answers = []
        for index, question in enumerate(self._questions):
            picked, typed = self.cleaned_data.get(f"option_{index}"), self.cleaned_data.get(f"answer_{index}")
            said = [words for words in (picked is not None and question["options"][picked], typed) if words]
            if said:
                answers.append((f"{index + 1}. " if len(self._questions) > 1 else "") + "\n".join(said))
            elif self.action == Action.ANSWER:
                self.add_error(f"answer_{index}", "This question has no answer yet.")
        if self._questions:
            self.cleaned_data["message"] = "\n\n".join(answers)
