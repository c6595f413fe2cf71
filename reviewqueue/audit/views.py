from datetime import date, datetime
from typing import Annotated, Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from ninja import Query, Router
from pydantic import Field

from reviewqueue.audit.reading import as_csv, entries_for
from trident.accounts.actions import require_admin
from trident.accounts.clock import zone_of
from trident.accounts.models import User
from trident.accounts.views import SignedIn, page_of
from trident.api.paging import Page, Paging
from trident.api.route import ADMIN, Answer, Body, gives, granted
from trident.audit.models import Entry

PAGE, MAX_FILTER = 50, 200
DAY = forms.DateInput({"type": "date"})
Words = Annotated[str, Field(max_length=MAX_FILTER)]

router = Router(tags=["Audit log"])


class FilterForm(forms.Form):
    q = forms.CharField(required=False, max_length=MAX_FILTER, widget=forms.SearchInput)
    actor = forms.CharField(required=False, max_length=MAX_FILTER, widget=forms.Select)
    action = forms.CharField(required=False, max_length=MAX_FILTER, widget=forms.Select)
    project = forms.CharField(required=False, max_length=MAX_FILTER, widget=forms.Select)
    since = forms.DateField(required=False, widget=DAY)
    until = forms.DateField(required=False, widget=DAY)

    def offer_what_is_logged(self) -> None:
        """People and projects that have gone are among them."""
        for name, anything in [("actor", "Anyone"), ("action", "Anything"), ("project", "Any")]:
            values = set(Entry.objects.order_by().values_list(name, flat=True).distinct())
            if name == "action":
                values |= {each.partition(".")[0] for each in values}
            values = (values | {self.cleaned_data.get(name, "")}) - {""}
            self.fields[name].widget.choices = [("", anything), *((each, each) for each in sorted(values))]


def page(request: SignedIn, export: bool = False) -> HttpResponseBase:
    require_admin(request.user)
    form = FilterForm(request.GET)
    entries = entries_for(request.user, **form.cleaned_data) if form.is_valid() else Entry.objects.none()
    if export and form.is_valid():
        return _download(request.user, entries)
    form.offer_what_is_logged()
    context = {"form": form, "page": page_of(request, entries, PAGE)}
    return render(request, "audit/page.html", context, status=200 if form.is_valid() else 422)


def _download(reader: User, entries: QuerySet[Entry]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="trident-audit.csv"', "Cache-Control": "no-store"}
    return StreamingHttpResponse(as_csv(entries, zone_of(reader)), "text/csv; charset=utf-8", headers=headers)


class AuditFilters(Body):
    actor: Words = ""
    action: Words = Field("", description="Such as `role.changed`, or only `role`.")
    project: Words = ""
    q: Words = Field("", description="Words of the subject.")
    since: date | None = Field(None, description="The first day, in your time zone.")
    until: date | None = Field(None, description="The last day, in your time zone.")


class AuditPaging(AuditFilters, Paging):
    pass


class AuditEntry(Answer):
    id: int
    at: datetime
    actor: str
    action: str
    project: str
    subject: str
    detail: dict[str, Any]


@router.get("/audit", auth=ADMIN, response=Page[AuditEntry])
def list_audit_entries(request: HttpRequest, chosen: Query[AuditPaging]) -> Page[AuditEntry]:
    """The audit log, newest first."""
    entries = entries_for(granted(request)[0], **chosen.model_dump(include=set(AuditFilters.model_fields)))
    return chosen.of(entries, AuditEntry.model_validate)


@router.get("/audit.csv", auth=ADMIN, openapi_extra=gives("text/csv"))
def export_audit_entries(request: HttpRequest, chosen: Query[AuditFilters]) -> StreamingHttpResponse:
    """The audit log as CSV that is safe to open in a spreadsheet."""
    reader, _ = granted(request)
    return _download(reader, entries_for(reader, **chosen.model_dump()))
