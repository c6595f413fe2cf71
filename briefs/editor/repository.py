"""The project's repository, kept fresh for the editor."""

from threading import Thread

from django.core.exceptions import ValidationError

from briefs.grounding import Quote, Repository, Section
from trident.accounts.models import User
from trident.context.kinds import DOCUMENTS, extension_of
from trident.projects.actions import refresh_tip
from trident.projects.models import Project
from trident.remotes.remote import RemoteError

# A search reads the headings of the likeliest specs, and of the documents whose path it names.
SEARCHED_DOCUMENTS, MAX_FOUND = 30, 60


def repository_of(project: Project) -> Repository | None:
    return Repository(project.mirror, project.tip) if project.tip else None


def require_repository(project: Project) -> Repository:
    if not (repository := repository_of(project)):
        raise ValidationError("Trident has not yet seen a commit in this repository.")
    return repository


def quote_from(project: Project, path: str, key: str) -> Quote:
    try:
        return require_repository(project).quote(path, key)
    except ValueError as error:
        raise ValidationError(str(error)) from None


def look_again(actor: User, project: Project) -> bool:
    """Whether the remote answered. If it did not, the last known tip stands."""
    try:
        refresh_tip(actor, project)
    except RemoteError:
        return False
    return True


def warm(project: Project) -> None:
    if repository := repository_of(project):
        Thread(target=repository.warm, name="warm", daemon=True).start()


def find_sections(repository: Repository, query: str) -> list[tuple[str, Section]]:
    """Those whose path or heading holds each word of the query. Whole words in a heading come first."""
    words, paths = query.casefold().split()[:10], repository.spec_files()
    named = sorted(paths, key=lambda path: -sum(word in path.casefold() for word in words))
    found = (
        (path, section)
        for path in dict.fromkeys(named[:SEARCHED_DOCUMENTS] + paths[:SEARCHED_DOCUMENTS])
        for section in repository.sections(path)
        if section.text and all(word in f"{path} {section.heading}".casefold() for word in words)
    )
    return sorted(found, key=lambda each: -len(set(words) & set(each[1].heading.casefold().split())))[:MAX_FOUND]


def complete(repository: Repository, typed: str) -> list[str]:
    """Near matches only if there is no other. A brief cites code more often than the document of the same name."""
    paths = repository.complete(typed)
    exact = [path for path in paths if typed.casefold() in path.casefold()]
    return sorted(exact, key=lambda path: extension_of(path) in DOCUMENTS) or paths
