"""The list of briefs, and its export."""

from dataclasses import asdict, fields
from urllib.parse import urlencode

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef
from django.db.models.functions import Left
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.vary import vary_on_headers
from django_htmx.http import replace_url
from django_htmx.middleware import HtmxDetails

from briefs.library.exporting import as_one_file, file_name
from briefs.library.search import MAX_QUERY, STATE, Search, State, fold
from briefs.models import Brief
from trident.accounts.models import User
from trident.accounts.views import SignedIn, page_of
from trident.projects.lookup import project_ids
from trident.projects.models import Role

# How far into a brief the list looks for a line to show why it matches.
OPENING = 2000
LOOKS = {
    State.DRAFT: ("brief", "grey"),
    State.UNDER_WAY: ("run", "blue"),
    State.NEEDS_A_PERSON: ("alert", "amber"),
    State.STOPPED: ("stop", "grey"),
    State.MERGED: ("passed", "green"),
    State.ARCHIVED: ("archive", "grey"),
}


@vary_on_headers("HX-Request")
def briefs(request: SignedIn) -> HttpResponse:
    search = _search(request.GET)
    ids, left_out = search.run(request.user)
    page = page_of(request, ids)
    context = {
        "search": search,
        "query": _query(search),
        "page": page,
        "rows": _rows(list(page), search.terms),
        "left_out": left_out,
        "writable": project_ids(request.user, Role.AUTHOR),
    }
    if HtmxDetails(request):
        return replace_url(render(request, "briefs/library/found.html", context), address(request.GET))
    visible = Brief.objects.visible_to(request.user)
    undo = request.GET.get("undo", "")[:18]
    frame = {
        "states": State.choices,
        "max_query": MAX_QUERY,
        "authors": User.objects.filter(Exists(visible.filter(author=OuterRef("pk")))).order_by("username"),
        "just_archived": visible.filter(pk=undo, archived=True).first() if undo.isdecimal() else None,
    }
    return render(request, "briefs/library/list.html", context | frame)


def export(request: SignedIn) -> HttpResponse:
    search = _search(request.GET)
    try:
        text = as_one_file(search.run(request.user)[0])
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect(address(request.GET))
    return download(text, file_name("briefs", f"{search.project} {search.state} {search.author} {search.q}"))


def download(text: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, content_type="text/markdown; charset=utf-8", headers=headers)


def address(parameters: QueryDict, **more: object) -> str:
    """Of the list, with the filters and the page that the parameters name."""
    return f"{reverse('briefs')}?{_query(_search(parameters), page=parameters.get('page'), **more)}".removesuffix("?")


def _search(parameters: QueryDict) -> Search:
    return Search(**{each.name: parameters.get(each.name, "")[:MAX_QUERY] for each in fields(Search)})


def _query(search: Search, **more: object) -> str:
    return urlencode({name: value for name, value in (asdict(search) | more).items() if value})


def _rows(ids: list[int], terms: set[str]) -> list[dict[str, object]]:
    found = Brief.objects.filter(pk__in=ids).annotate(state=STATE, opening=Left("text", OPENING))
    rows = found.values("pk", "title", "changed", "state", "opening", "project", "project__name", "author__username")
    return [
        {
            **row,
            "label": State(row["state"]).label,
            "look": LOOKS[row["state"]],
            "excerpt": _excerpt(row["title"], row["opening"], terms),
        }
        for row in sorted(rows, key=lambda row: ids.index(row["pk"]))
    ]


def _excerpt(title: str, text: str, terms: set[str]) -> str:
    """A line with a term that the title lacks."""
    unseen = [term for term in terms if term not in fold(title)]
    lines = ((line, fold(line)) for line in text.split("\n") if unseen)
    return next((line for line, folded in lines if any(term in folded for term in unseen)), "")
