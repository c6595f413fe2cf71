"""The one way in which the API gives a list.

@router.get("/things", response=Page[Thing])
def list_things(request: HttpRequest, paging: Query[Paging]) -> Page[Thing]:
    return paging.of(things.order_by("pk"), Thing.model_validate)

A list with filters subclasses `Paging`, and one that says more than its items subclasses `Page`.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

from django.db.models import QuerySet
from pydantic import Field

from trident.api.route import Answer, Body

Item = TypeVar("Item")
USUAL, MOST = 100, 500
Limit = Annotated[int, Field(ge=1, le=MOST, description="How many items a page holds.")]


class Page(Answer, Generic[Item]):
    items: list[Item]
    next_offset: int | None = Field(description="The offset of the next page, or null on the last.")


class Paging(Body):
    offset: Annotated[int, Field(ge=0, lt=2**31, description="How many items to pass over.")] = 0
    limit: Limit = USUAL

    def of(self, found: QuerySet[Any, Any] | Sequence[Any], describe: Callable[[Any], Item]) -> Page[Item]:
        """`found` must have a total order, or pages could overlap."""
        end = self.offset + self.limit
        rows = list(found[self.offset : end + 1])
        more = len(rows) > self.limit
        return Page(items=[describe(row) for row in rows[: self.limit]], next_offset=end if more else None)
