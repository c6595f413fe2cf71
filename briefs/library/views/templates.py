"""A project's templates."""

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from briefs.block import TEMPLATE
from briefs.library import actions
from briefs.library.forms import TemplateForm
from briefs.lookup import brief_for, template_for
from briefs.models import Template
from trident.accounts.models import digest
from trident.accounts.views import SignedIn, posted, status_of
from trident.projects.lookup import project_ids
from trident.projects.models import Role


def templates(request: SignedIn) -> HttpResponse:
    found = Template.objects.visible_to(request.user).select_related("project").defer("text")
    context = {
        "templates": found.order_by("project__name", Lower("name")),
        "writable": project_ids(request.user, Role.AUTHOR),
    }
    return render(request, "briefs/library/templates.html", context)


def new(request: SignedIn) -> HttpResponse:
    form = TemplateForm(posted(request), request.user, project=request.GET.get("project", ""), text=TEMPLATE)
    return _save(request, form, Template())


@require_POST
def from_brief(request: SignedIn, pk: int) -> HttpResponse:
    """If the name is refused, the form for a new template opens with the brief's text."""
    brief = brief_for(request.user, pk, Role.AUTHOR)
    data = request.POST.copy()
    name = data.get("name", "").strip() or brief.title[:80]
    data.update({"project": brief.project.name, "name": name, "text": brief.text})
    return _save(request, TemplateForm(data, request.user), Template(), back=redirect("brief", pk))


def template(request: SignedIn, pk: int) -> HttpResponse:
    stored = template_for(request.user, pk, Role.AUTHOR if request.method == "POST" else Role.VIEWER)
    initial = {"project": stored.project.name, "name": stored.name, "text": stored.text, "seen": digest(stored.text)}
    form = TemplateForm(posted(request), request.user, **initial)
    form.fields["project"].disabled = True
    if form.is_valid() and initial["seen"] not in (form.cleaned_data["seen"], digest(form.cleaned_data["text"])):
        form.data = {**request.POST.dict(), "seen": initial["seen"]}
        form.add_error(None, "Someone changed this template meanwhile. Their text is below. Save again to replace it.")
        return _page(request, form, stored, overtaken=True)
    return _save(request, form, stored)


@require_POST
def delete(request: SignedIn, pk: int) -> HttpResponse:
    stored = template_for(request.user, pk, Role.AUTHOR)
    actions.delete_template(request.user, stored)
    messages.success(request, stored.name, extra_tags="removed")
    return redirect("brief_templates")


def _save(request: SignedIn, form: TemplateForm, stored: Template, back: HttpResponse | None = None) -> HttpResponse:
    if form.is_valid():
        with form.showing_refusal():
            stored.project = form.cleaned_data["project"]
            saved = actions.save_template(request.user, stored, form.cleaned_data["name"], form.cleaned_data["text"])
            messages.success(request, saved.name)
            return back or redirect("brief_templates")
    return _page(request, form, stored)


def _page(request: SignedIn, form: TemplateForm, stored: Template, overtaken: bool = False) -> HttpResponse:
    may_write = stored.project.name in form.names if stored.pk else bool(form.names)
    context = {"form": form, "template": stored, "may_write": may_write, "overtaken": overtaken}
    return render(request, "briefs/library/template.html", context, status=status_of(request))
