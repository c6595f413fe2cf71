import secrets

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from briefs.block import MAX_BYTES, TEMPLATE, InvalidBrief, Problem, TooLarge, contract_from
from briefs.block.limits import BRIEF_TOO_LARGE
from trident.accounts.forms import ActionForm, Text
from trident.accounts.models import User, digest
from trident.pipeline.contract import Contract
from trident.projects.models import Project, Role


class BriefForm(ActionForm):
    project = forms.ModelChoiceField(Project.objects.none(), to_field_name="name")
    # The browser holds to the limit too, because Django will not read, and so cannot return, a huge request.
    text = Text(
        strip=False,
        initial=TEMPLATE,
        widget=forms.Textarea({"class": "code brief", "data-limit": MAX_BYTES, "data-too-large": BRIEF_TOO_LARGE}),
    )
    key = forms.CharField(initial=secrets.token_urlsafe, widget=forms.HiddenInput)

    contract: Contract

    def __init__(self, data: QueryDict | None, author: User, project: str) -> None:
        projects = Project.objects.visible_to(author, Role.AUTHOR)
        self.names = [each.name for each in projects]
        super().__init__(data, initial={"project": project})
        self.problems: list[Problem] = []
        picker = self.fields["project"]
        assert isinstance(picker, forms.ModelChoiceField)
        picker.queryset = projects
        unchosen = [("", "Choose…")] if len(self.names) > 1 else []
        picker.choices = unchosen + [(name, name) for name in self.names]

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"]
        try:
            self.contract = contract_from(text)
        except TooLarge as error:
            raise ValidationError(str(error)) from None
        except InvalidBrief as error:
            self.problems = error.problems
            raise ValidationError("The brief is not valid yet, so no run was started.") from None
        return text

    @property
    def idempotency_key(self) -> str:
        """The same for a double tap, but not for another text sent from the same page after going back."""
        return digest(self.cleaned_data["key"] + self.cleaned_data["text"])
