from django.http import HttpResponse
from django.shortcuts import redirect, render

from briefs.forms import BriefForm
from trident.accounts.views import SignedIn, posted, status_of
from trident.pipeline.actions import start_run


def new_brief(request: SignedIn) -> HttpResponse:
    form = BriefForm(posted(request), request.user, request.GET.get("project", ""))
    if form.is_valid():
        with form.showing_refusal():
            project, text = form.cleaned_data["project"], form.cleaned_data["text"]
            run = start_run(request.user, project, form.contract, source=text, key=form.idempotency_key)
            return redirect("run", run.pk)
    return render(request, "briefs/new.html", {"form": form}, status=status_of(request))
