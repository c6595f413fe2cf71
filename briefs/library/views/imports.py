"""Uploading files of briefs, and what became of them."""

from collections.abc import Iterator

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from briefs.block import MAX_FILE_BYTES
from briefs.library.forms import ImportForm
from briefs.library.importing import Upload, import_files
from briefs.library.models import Import
from trident.accounts.views import SignedIn, posted, status_of
from trident.agents.text import storable
from trident.web.threads import MAX_REQUEST


def upload(request: SignedIn) -> HttpResponse:
    form = ImportForm(posted(request), request.user, project=request.GET.get("project", ""))
    if form.is_valid():
        if uploads := list(_uploads(request)):
            done = import_files(request.user, form.cleaned_data["project"], uploads, form.cleaned_data["key"])
            return redirect("brief_imported", done.pk)
        form.add_error(None, "Choose one or more files.")
    limits = {"file": MAX_FILE_BYTES, "request": MAX_REQUEST, "count": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
    return render(request, "briefs/library/import.html", {"form": form, "limits": limits}, status=status_of(request))


def imported(request: SignedIn, pk: int) -> HttpResponse:
    done = get_object_or_404(Import.objects.visible_to(request.user), pk=pk)
    context = {
        "project": done.project,
        "refused": [outcome for outcome in done.outcomes if outcome["refusal"]],
        "invalid": [outcome for outcome in done.outcomes if outcome["errors"]],
        "valid": [outcome for outcome in done.outcomes if not outcome["refusal"] and not outcome["errors"]],
    }
    return render(request, "briefs/library/imported.html", context)


def _uploads(request: SignedIn) -> Iterator[Upload]:
    for file in request.FILES.getlist("files"):
        yield Upload(file.name or "", file.read(MAX_FILE_BYTES + 1))
    # The page sends only the name of a file that is too large, since it could get the whole request refused.
    for name in request.POST.getlist("too_large"):
        yield Upload(storable(name[:255]), None)
