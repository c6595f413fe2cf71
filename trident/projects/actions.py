"""Actions on projects."""

import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import transaction

from trident import bells
from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.audit.log import differences, record
from trident.projects.crew import require_agents
from trident.projects.models import Member, Project, Role
from trident.projects.settings import Policy, Settings
from trident.remotes.remote import RemoteError
from trident.remotes.source import normal_source
from trident.vcs.mirror import Committer, SigningError

HOST = re.compile(r"(?P<name>[a-z0-9_]([a-z0-9_.-]{0,251}[a-z0-9])?|\[[0-9a-f:.]{2,45}\])(:(?P<port>\d{1,5}))?")
MAX_HOSTS = 1000
# The audit log says only that these changed, since they may hold a key or a password.
UNAUDITED = ("signing_key", "services")


def add_project(
    actor: User, *, name: str, source: str, base: str = "", settings: Mapping[str, object] | None = None
) -> Project:
    return set_up_project(actor, Project(name=name.strip()), source, base, settings)


def set_up_project(
    actor: User,
    project: Project,
    source: str,
    base: str,
    settings: Mapping[str, object] | None,
    *,
    also: Callable[[], None] = lambda: None,
) -> Project:
    """Mirrors the repository first, so a project that exists can take runs. `also` saves what belongs with it."""
    require_admin(actor)
    _choose(actor, project, settings or {})
    project.full_clean(exclude=["source", "base"])
    try:
        _mirror(project, source, base.strip())
        with transaction.atomic():
            project.full_clean()
            project.save()
            chosen = differences({}, _audited(project), UNAUDITED)
            record(actor, "project.added", project.name, project, source=project.source, base=project.base, **chosen)
            also()
    except BaseException:
        shutil.rmtree(project.mirror.path, ignore_errors=True)
        raise
    return project


def change_project(
    actor: User,
    project: Project,
    *,
    settings: Mapping[str, object] | None = None,
    allowed_hosts: Iterable[str] | None = None,
    base: str | None = None,
) -> Project:
    """Changes the settings that are given; None puts one back to its default."""
    require_admin(actor)
    if key := Settings.parse({"signing_key": (settings or {}).get("signing_key")}).signing_key:
        _require_signing_works(project, key)
    if base and base != project.base:
        _retarget(actor, project, base)
    with transaction.atomic():
        project = Project.objects.select_for_update().get(pk=project.pk)
        before = _audited(project)
        _choose(actor, project, project.chosen | dict(settings or {}))
        if allowed_hosts is not None:
            project.allowed_hosts = sorted({_host(host) for host in allowed_hosts})
            if len(project.allowed_hosts) > MAX_HOSTS:
                raise ValidationError({"allowed_hosts": f"A project allows at most {MAX_HOSTS:,} hosts."})
        project.save()
        if changed := differences(before, _audited(project), UNAUDITED):
            record(actor, "setting.changed", project.name, project, **changed)
    return project


def _audited(project: Project) -> dict[str, object]:
    return {**project.chosen, "allowed_hosts": project.allowed_hosts or None}


def _retarget(actor: User, project: Project, base: str) -> None:
    """Runs under way were shown their target, so they follow only a branch that has gone."""
    try:
        default, branches = project.remote.survey()
        _require_branch(base, branches)
        if project.base in branches and project.jobs.filter(kind="run").exclude(state="finished").exists():
            raise ValidationError({"base": f"Unmerged runs are aimed at {project.base}, which is still there."})
        _aim(actor, project, base, project.remote.tips(base)[base], default)
    except RemoteError as error:
        raise ValidationError({"base": str(error)}) from None


def follow_rename(project: Project) -> bool:
    """For a target branch that has gone. Returns whether it was found under another name."""
    default, branches = project.remote.survey()
    if not project.follows_default or project.base in branches or default not in branches:
        return False
    tip = project.remote.tips(default).get(default)
    if not (tip and project.mirror.contains(tip, project.tip)):
        return False
    _aim("Trident", project, default, tip, default)
    return True


@transaction.atomic
def _aim(actor: User | str, project: Project, base: str, tip: str, default: str) -> None:
    record(actor, "setting.changed", project.name, project, base={"from": project.base, "to": base})
    project.base, project.tip, project.follows_default = base, tip, base == default
    project.save(update_fields=["base", "tip", "follows_default"])


def _require_signing_works(project: Project, key: str) -> None:
    mirror = replace(project.mirror, committer=Committer(key=key))
    try:
        mirror.commit(mirror.tree(project.tip), [], "A trial")
    except SigningError as error:
        raise ValidationError({"signing_key": str(error)}) from None


@transaction.atomic
def set_role(actor: User, project: Project, name: str, role: Role | None) -> None:
    require_admin(actor)
    user = User.objects.filter(username=name).first()
    if user is None:
        raise ValidationError(f"There is no account named “{name}”.")
    if role and not user.is_active:
        raise ValidationError(f"{name} has been removed. Restore the account first.")
    transaction.on_commit(lambda: bells.ring(bells.EVENTS))  # Open pages look at their access again.
    held = project.members.filter(user=user).first()
    before, after = (each and Role(each).label.lower() for each in (held and held.role, role))
    if before != after:
        record(actor, "role.changed", name, project, role={"from": before, "to": after})
    if role is None:
        project.members.filter(user=user).delete()
    else:
        Member.objects.update_or_create(project=project, user=user, defaults={"role": role})


@transaction.atomic
def learn_hosts(project_id: int, used: Iterable[str]) -> None:
    """Allow the hosts that set-up used on the target branch, unless an admin has removed them before."""
    project = Project.objects.select_for_update().get(pk=project_id)
    if new := set(used) - set(project.seen_hosts):
        project.seen_hosts = sorted({*project.seen_hosts, *new})
        project.allowed_hosts = sorted({*project.allowed_hosts, *new})
        project.save(update_fields=["seen_hosts", "allowed_hosts"])
        record("Trident", "setting.changed", project.name, project, hosts_allowed_for_setup=sorted(new))


def refresh_tip(actor: User, project: Project) -> None:
    """Look at the remote again. Raises RemoteError, and keeps the last known tip, if it cannot be reached."""
    project.require(actor, Role.VIEWER)
    note_tip(project, project.remote.tips(project.base).get(project.base, project.tip))


def note_tip(project: Project, tip: str) -> None:
    if tip != project.tip:
        Project.objects.filter(pk=project.pk).update(tip=tip)
        project.tip = tip


def _choose(actor: User, project: Project, chosen: Mapping[str, object]) -> None:
    given = {key: value for key, value in chosen.items() if value is not None or key not in Settings.model_fields}
    settings = Settings.parse(given)
    require_agents(settings)
    named = {name for rule in settings.approvers for name in rule.people}
    if unknown := named - set(User.objects.filter(username__in=named).values_list("username", flat=True)):
        raise ValidationError({"approvers": f"There is no account named “{min(unknown)}”."})
    project.chosen = settings.model_dump(exclude_unset=True, exclude_none=True)
    project.gates_opened_by = {
        gate: project.gates_opened_by.get(gate, actor.username)
        for gate in ("plan_gate", "merge_gate")
        if getattr(settings, gate) == "auto"
    }


def _mirror(project: Project, source: str, base: str) -> None:
    try:
        project.source = normal_source(source)
        default, branches = project.remote.survey()
        if not branches:
            raise RemoteError(
                f"{project.source} is an empty repository. Make a first commit in it, or begin a new project with an "
                "interview, under Briefs, Roadmaps."
            )
        project.base, project.follows_default = base or default, base in ("", default)
        _require_branch(project.base, branches, named=bool(base))
        project.mirror.create(like=branches[project.base])
        project.tip = project.remote.tips(project.base)[project.base]
        Policy.at(project.mirror, project.tip)
    except RemoteError as error:
        raise ValidationError({"source": str(error)}) from None


def _require_branch(base: str, branches: Mapping[str, str], *, named: bool = True) -> None:
    if base not in branches:
        problem = f"There is no branch “{base}”." if named else "The repository has no default branch; name one."
        raise ValidationError({"base": f"{problem} Its branches include: {', '.join(list(branches)[:20])}."})


def _host(text: str) -> str:
    match = HOST.fullmatch(text.strip().lower())
    if not match or not 0 < int(match["port"] or 443) < 65536:
        raise ValidationError({"allowed_hosts": f"“{text}” is not a host. Write a name, or name:port."})
    return f"{match['name']}:{int(match['port'] or 443)}"
