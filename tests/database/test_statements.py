"""A prepared query keeps its SQL, and answers as the plain queryset would."""

from datetime import timedelta

import pytest
from django.utils import timezone

from trident.accounts.models import Scope, User
from trident.database.statements import prepared
from trident.projects.models import Member, Project, Role

pytestmark = pytest.mark.django_db


def project(name):
    return Project.objects.create(name=name, source="", base="main", chosen={"name": name})


def test_it_is_built_once_and_reads_whole_rows_as_they_are_now():
    builds = []

    @prepared
    def named(name):
        builds.append(name)
        return Member.objects.filter(project__name=name).select_related("project")

    assert named("one") == []
    person = User.objects.create(username="person")
    one, two = (Member.objects.create(project=project(name), user=person, role=1) for name in ("one", "two"))

    assert (named("one"), named("two"), named("' OR 1=1 --")) == ([one], [two], [])
    assert (named.first("two").project.chosen, named.first("two").project.key) == ({"name": "two"}, two.project.key)
    assert len(builds) == 1


def test_no_one_gets_the_answer_of_whoever_asked_before():
    seen = prepared(lambda actor, role: Project.objects.visible_to(actor, role))
    one, two = project("one"), project("two")
    people = [User.objects.create(username=f"person-{number}", is_superuser=number < 2) for number in range(5)]
    for person, theirs, role in [(people[2], one, Role.MAINTAINER), (people[3], two, Role.VIEWER)]:
        Member.objects.create(user=person, project=theirs, role=role)
    people[1].is_active = False

    for scope in Scope:
        for person in people:
            person.scope = scope
            for role in Role:
                assert seen(person, role) == list(Project.objects.visible_to(person, role))
    assert [seen(person, Role.VIEWER) for person in people] == [[one, two], [], [one], [two], []]


def test_it_takes_lists_times_and_numbers_that_no_column_holds():
    one, two, now = project("one"), project("two"), timezone.now()
    among = prepared(lambda pks, since: Project.objects.filter(pk__in=pks, created__gt=since))
    before = now - timedelta(minutes=1)

    assert among([one.pk, two.pk], before) == [one, two]
    assert among([two.pk, 10**30], before) == among([two.pk], before) == [two]
    assert among([one.pk], now) == among([], before) == among([None], before) == []


def test_it_cannot_branch_on_what_differs_from_one_person_to_the_next():
    careless = prepared(lambda actor: Project.objects.all() if actor.is_superuser else Project.objects.none())

    with pytest.raises(TypeError, match="cannot branch"):
        careless(User(is_superuser=True))
