"""Changes to whole briefs, and to a project's templates."""

from django.core.exceptions import ValidationError
from django.db import transaction

from briefs.actions import create_brief, stored_text
from briefs.models import Brief, Template
from trident.accounts.models import User
from trident.errors import TooLarge
from trident.projects.models import Role


@transaction.atomic
def duplicate(actor: User, brief: Brief) -> Brief:
    """A new draft with the same text, images and intended citations."""
    copy = create_brief(actor, brief.project, brief.text, list(brief.attachments.values_list("pk", flat=True)))
    copy.intended = brief.intended
    copy.save(update_fields=["intended"])
    return copy


def set_archived(actor: User, brief: Brief, archived: bool) -> None:
    """It leaves the brief's run alone."""
    brief.project.require(actor, Role.AUTHOR)
    brief.archived = archived
    brief.save(update_fields=["archived"])


@transaction.atomic
def save_template(actor: User, template: Template, name: str, text: str) -> Template:
    """Adds or changes one, but never replaces another of that name. The same request twice saves once."""
    template.project.require(actor, Role.AUTHOR)
    try:
        text = stored_text(text)
    except TooLarge as error:
        raise TooLarge({"text": error}) from None
    if not text.strip():
        raise ValidationError({"text": "A template needs some text."})
    if namesake := template.project.brief_templates.filter(name=name).exclude(pk=template.pk).first():
        if template.pk is None and namesake.text == text:
            return namesake
        raise ValidationError(
            {"name": f"{template.project.name} already has a template “{name}”. Choose another name."}
        )
    template.name, template.text = name, text
    template.save()
    return template


def delete_template(actor: User, template: Template) -> None:
    template.project.require(actor, Role.AUTHOR)
    template.delete()
