import secrets

from django import forms
from django.http import QueryDict

from briefs.block import MAX_BYTES
from briefs.block.limits import BRIEF_TOO_LARGE
from trident.accounts.forms import ActionForm, Text
from trident.accounts.models import User
from trident.projects.models import Project, Role


class ProjectForm(ActionForm):
    """Offers the projects in which a person may write. Any other is refused alike, whether or not it exists."""

    project = forms.ModelChoiceField(
        Project.objects.none(), to_field_name="name", error_messages={"invalid_choice": "Choose one of your projects."}
    )

    def __init__(self, data: QueryDict | None, author: User, **initial: str) -> None:
        super().__init__(data, initial=initial)
        picker = self.fields["project"]
        assert isinstance(picker, forms.ModelChoiceField)
        picker.queryset = projects = Project.objects.visible_to(author, Role.AUTHOR)
        self.names = [project.name for project in projects]
        unchosen = [("", "Choose…")] if len(self.names) > 1 else []
        picker.choices = unchosen + [(name, name) for name in self.names]


class ImportForm(ProjectForm):
    key = forms.CharField(initial=secrets.token_urlsafe, widget=forms.HiddenInput)


class TemplateForm(ProjectForm):
    name = forms.CharField(max_length=80)
    text = Text(
        strip=False,
        widget=forms.Textarea({"class": "code template", "data-limit": MAX_BYTES, "data-too-large": BRIEF_TOO_LARGE}),
    )
    # A digest of the text that the page was opened with.
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
