from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from briefs.roadmaps.milestones import MilestoneEdit, free_drafts
from briefs.roadmaps.models import Roadmap
from briefs.roadmaps.standing import MilestoneStanding, RoadmapStanding
from trident.accounts.forms import ActionForm, Text
from trident.errors import Conflict
from trident.projects.forms import VERBATIM
from trident.projects.models import Project

MAX_OFFERED = 30


def _line(*, required: bool = False, **attrs: str) -> forms.CharField:
    return forms.CharField(required=required, widget=forms.TextInput(VERBATIM | attrs))


def _document() -> Text:
    return Text(required=False, widget=forms.Textarea({"rows": 12, "class": "code template"}))


def _ticks(choices: list[tuple[Any, str]], coerce: Callable[[Any], Any] = int) -> forms.TypedMultipleChoiceField:
    widget = forms.CheckboxSelectMultiple()
    return forms.TypedMultipleChoiceField(choices=choices, coerce=coerce, required=False, widget=widget)


class SeenForm(ActionForm):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """What was typed stays in the form when someone else's edit came first."""
        with super().showing_refusal():
            try:
                yield
            except Conflict as error:
                raise ValidationError(str(error)) from None


class RoadmapForm(ActionForm):
    ORIGINS = [
        ("path", "A document in the repository"),
        ("text", "A spec that I paste"),
        ("from_code", "The code: draft its design document"),
        ("idea", "An idea: interview me"),
    ]

    origin = forms.ChoiceField(choices=ORIGINS, initial="path", widget=forms.RadioSelect)
    path = _line(list="documents")
    text = _document()
    idea = Text(required=False)
    title = forms.CharField(required=False)

    def clean(self) -> None:
        if (origin := self.cleaned_data.get("origin")) in self.cleaned_data and not self.cleaned_data[origin]:
            self.add_error(origin, "This field is required.")

    @property
    def given(self) -> dict[str, Any]:
        origin = self.cleaned_data["origin"]
        return {origin: self.cleaned_data.get(origin, True), "title": self.cleaned_data["title"]}


class InterviewForm(ActionForm):
    name = _line(required=True)
    source = _line(required=True)
    base = _line()
    idea = Text()


class SpecForm(SeenForm):
    path = _line(list="documents")
    text = _document()
    house_rules = Text(required=False)


class StartForm(SeenForm):
    def __init__(self, data: QueryDict | None, standing: RoadmapStanding) -> None:
        super().__init__(data)
        self.fields["milestones"] = _ticks([(each.number, each.title) for each in standing.milestones])


class MilestoneForm(SeenForm):
    title = forms.CharField()
    goal = Text(required=False)
    checks = Text(widget=forms.Textarea({"rows": 3, "class": "code", **VERBATIM}))

    def __init__(
        self, data: QueryDict | None, roadmap: Roadmap, standing: RoadmapStanding, shown: MilestoneStanding | None
    ) -> None:
        super().__init__(data, initial=_initial(shown) if shown else {})
        others = [each for each in standing.milestones if each is not shown]
        self.fields["after"] = _ticks([(each.number, f"M{each.number}: {each.title}") for each in others])
        self.fields["sections"] = _ticks([(each.key, each.heading) for each in standing.sections], str)
        own = [(each.id, each.title[:200]) for each in shown.briefs] if shown else []
        self.own = [each for each in own if each[0] in self.initial["drafts"]]
        self.fields["drafts"] = _ticks([*self.own, *_free_drafts(roadmap.project)])
        for brief, _ in self.own:
            self.fields[f"after_{brief}"] = _ticks([each for each in own if each[0] != brief])

    def clean_checks(self) -> list[dict[str, str]]:
        lines = [line.partition(": ") for line in self.cleaned_data["checks"].split("\n") if line.strip()]
        if not all(name.strip() and command.strip() for name, _, command in lines):
            raise ValidationError("Write each line as “name: command”, such as “totals: pytest tests/test_totals.py”.")
        return [{"name": name, "command": command} for name, _, command in lines]

    @property
    def orders(self) -> list[dict[str, object]]:
        rows = [{"title": title, "after": self[f"after_{brief}"]} for brief, title in self.own]
        return rows if len(rows) > 1 else []

    @property
    def edit(self) -> MilestoneEdit:
        data = self.cleaned_data
        left_out = {brief for brief, _ in self.own} - set(data["drafts"])
        drafts = [
            {"id": brief, "after": [each for each in data.get(f"after_{brief}", []) if each not in left_out]}
            for brief in data["drafts"]
        ]
        return MilestoneEdit.parse({name: data[name] for name in MilestoneEdit.model_fields} | {"drafts": drafts})


def _initial(shown: MilestoneStanding) -> dict[str, object]:
    return {
        **shown.model_dump(include={"title", "goal", "after", "sections", "seen"}),
        "checks": "\n".join(f"{each.name}: {each.command}" for each in shown.checks),
        "drafts": [each.id for each in shown.briefs if not each.run],
        **{f"after_{each.id}": each.after for each in shown.briefs},
    }


def _free_drafts(project: Project) -> list[tuple[int, str]]:
    newest = free_drafts(project).order_by("-changed").values_list("pk", "title")[:MAX_OFFERED]
    return [(pk, title[:200] or "Untitled") for pk, title in newest]
