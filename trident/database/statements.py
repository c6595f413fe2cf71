"""Queries that are asked very often. The ORM takes far longer to build one than the database takes to answer it."""

from collections.abc import Callable, Hashable
from copy import copy
from datetime import datetime
from enum import Enum
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, Generic, NamedTuple, NoReturn, ParamSpec, TypeVar

from django.conf import settings
from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Field, Model, QuerySet

P = ParamSpec("P")
Row = TypeVar("Row")
# All of an actor that `visible_to` may branch on.
STANDING = ("scope", "maintains_everything", "is_admin")


class prepared(Generic[P, Row]):
    """Keeps the SQL of a function that returns a queryset, and never its rows: each call asks the database.

    The function is called with blanks, which can only be compared with columns. A number, text, time or list is a
    blank, and so are a model's fields. Whatever else the function reads, such as the clock, it
    reads only once. It may branch on a flag, on a choice, and on an actor's STANDING, since the SQL is kept for each
    of their values. None matches no row.
    """

    def __init__(self, build: Callable[P, QuerySet[Any, Row]]) -> None:
        self._build: Callable[..., QuerySet[Any, Row]] = build
        self._statement = lru_cache(maxsize=16)(self._compile)

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> list[Row]:
        assert not named, "A prepared query takes its arguments by position."
        try:
            queryset, built, sql, blanks = self._statement(tuple(map(_shape, arguments)))
        except EmptyResultSet:
            return []
        compiler, rows = copy(built), queryset.all()
        compiler.connection = connections[DEFAULT_DB_ALIAS]
        values = [each.value_in(arguments) if isinstance(each, _Place) else each for each in blanks]
        compiler.as_sql = lambda: (sql, values)
        vars(rows.query)["get_compiler"] = lambda *_, **__: compiler
        return list(rows)

    def first(self, *arguments: P.args, **named: P.kwargs) -> Row | None:
        return next(iter(self(*arguments, **named)), None)

    def _compile(self, shapes: tuple["_Shape", ...]) -> tuple[QuerySet[Any, Row], Any, str, tuple[Any, ...]]:
        queryset = self._build(*(shape.blank(index) for index, shape in enumerate(shapes)))
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, blanks = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select[: compiler.col_count]])
        compiler.get_converters = lambda _: converters
        return queryset, compiler, sql, blanks


class _Shape(NamedTuple):
    """All of an argument that the SQL may depend on."""

    kind: type
    detail: Any = None

    def blank(self, index: int) -> object:
        if issubclass(self.kind, Model):
            names = {"pk", *(field.attname for field in self.kind._meta.concrete_fields)}
            return SimpleNamespace(**{name: _Blank(_Place(index, name)) for name in names} | dict(self.detail))
        if self.kind is list:
            return _Blank(*(_Place(index, item) for item in range(self.detail))) if self.detail else []
        return _Blank(_Place(index, None)) if self.kind is object else self.detail


def _shape(argument: object) -> _Shape:
    if isinstance(argument, Model):
        names = STANDING if argument._meta.label == settings.AUTH_USER_MODEL else ()
        return _Shape(argument.__class__, tuple((name, getattr(argument, name)) for name in names))
    if isinstance(argument, list):
        return _Shape(list, len(argument))
    return _Shape(type(argument), argument) if isinstance(argument, bool | Enum) else _Shape(object)


class _Place(NamedTuple):
    """An argument's position, and the field or item of it that is meant."""

    argument: int
    part: str | int | None

    def value_in(self, arguments: tuple[Any, ...]) -> Hashable:
        value = arguments[self.argument]
        if self.part is not None:
            value = getattr(value, self.part) if isinstance(self.part, str) else value[self.part]
        if isinstance(value, datetime):
            return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)
        # An address may hold a number that no column can.
        return None if isinstance(value, int) and abs(value) > BigIntegerField.MAX_BIGINT else value


class _Blank:
    def __init__(self, *places: _Place) -> None:
        self._places = places

    def resolve_expression(self, *_: object, **__: object) -> Expression:
        return _Parameters(self._places)

    def __bool__(self) -> NoReturn:
        raise TypeError("A prepared query cannot branch on a value that differs from call to call.")


class _Parameters(Expression):
    def __init__(self, places: tuple[_Place, ...]) -> None:
        super().__init__(Field())
        self.places = places

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return f"({', '.join(['%s'] * len(self.places))})", list(self.places)
