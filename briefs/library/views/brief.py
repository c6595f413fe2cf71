"""What the editor and the list can do to one brief."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from briefs.library import actions
from briefs.lookup import brief_for
from briefs.models import Template
from trident.accounts.views import SignedIn
from trident.projects.models import Role


@require_POST
def duplicate(request: SignedIn, pk: int) -> HttpResponse:
    return redirect("brief", actions.duplicate(request.user, brief_for(request.user, pk, Role.AUTHOR)).pk)


@require_POST
def archive(request: SignedIn, pk: int) -> HttpResponse:
    """`archived`, 1 or 0, says which way, so that a request sent twice does not undo itself."""
    brief = brief_for(request.user, pk, Role.AUTHOR)
    wanted = request.POST.get("archived") or request.GET.get("archived")
    actions.set_archived(request.user, brief, wanted == "1" if wanted else not brief.archived)
    return redirect("briefs") if brief.archived else redirect("brief", pk)


@require_POST
def as_template(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk, Role.AUTHOR)
    name = (request.POST.get("name", "").strip() or brief.title)[:80]
    try:
        messages.success(
            request, actions.save_template(request.user, Template(project=brief.project), name, brief.text).name
        )
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect("brief", pk)


def export(request: SignedIn, pk: int) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="brief-{pk}.md"'}
    return HttpResponse(brief_for(request.user, pk).text, content_type="text/markdown; charset=utf-8", headers=headers)
