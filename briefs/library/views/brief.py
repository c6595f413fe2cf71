"""What the editor and the list can do to one brief."""

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from briefs.library import actions
from briefs.library.exporting import file_name
from briefs.library.views.listing import address, download
from briefs.lookup import brief_for
from trident.accounts.views import SignedIn
from trident.projects.models import Role


@require_POST
def duplicate(request: SignedIn, pk: int) -> HttpResponse:
    return redirect("brief", actions.duplicate(request.user, brief_for(request.user, pk, Role.AUTHOR)).pk)


@require_POST
def archive(request: SignedIn, pk: int) -> HttpResponse:
    """`archived`, 1 or 0, says which way, so that a request sent twice does not undo itself.

    From the list, whose buttons also send `page` and its filters, it leads back to the same place.
    """
    brief = brief_for(request.user, pk, Role.AUTHOR)
    wanted = request.POST.get("archived") or request.GET.get("archived")
    actions.set_archived(request.user, brief, wanted == "1" if wanted else not brief.archived)
    if brief.archived:
        return redirect(address(request.GET, undo=pk))
    return redirect(address(request.GET)) if "page" in request.GET else redirect("brief", pk)


def export(request: SignedIn, pk: int) -> HttpResponse:
    brief = brief_for(request.user, pk)
    return download(brief.text, file_name(f"B-{pk}", brief.title))
