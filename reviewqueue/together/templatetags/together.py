from django import template
from django.db.models import QuerySet
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from reviewqueue.together import assigning, discussion
from reviewqueue.together.models import Comment
from trident.accounts.models import User
from trident.database.statements import prepared
from trident.projects.models.project import Role, names_with

register = template.Library()
register.simple_tag(assigning.deciders, name="deciders")


@register.simple_tag
def team(project: int) -> list[str]:
    return names_with(Role.VIEWER, project)


@register.simple_tag
def mentions_of(person: User) -> list[Comment]:
    """The newest of each job."""
    return list({each.job_id: each for each in reversed(_mentions(person))}.values())


@prepared
def _mentions(person: User) -> QuerySet[Comment]:
    return discussion.unseen_mentions(person)[:20]


@register.filter
def with_mentions(comment: Comment) -> SafeString:
    pieces, done = [], 0
    for start, end, _ in discussion.mentions_in(comment.text, comment.mentioned):
        pieces += [escape(comment.text[done:start]), format_html('<b class="blue">{}</b>', comment.text[start:end])]
        done = end
    return mark_safe("".join([*pieces, escape(comment.text[done:])]))
