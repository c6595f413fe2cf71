"""Setting up the sample project."""

import shutil
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError

from trident.accounts.actions import require_admin
from trident.accounts.models import User
from trident.locks import locked
from trident.pipeline.actions import start_run
from trident.pipeline.contract import Contract, Gap, Item
from trident.pipeline.models import Run
from trident.projects.actions import add_project
from trident.projects.agents import save_agent
from trident.projects.models import Agent, Project
from trident.vcs.git import git
from trident.vcs.mirror import EMAIL, ISOLATED

NAME = "sample"
HERE = Path(__file__).parent
# Each agent's name, its vendor, and its part in the script.
AGENTS = [
    ("sample-forge", "scripted-a", "forge"),
    ("sample-argus-1", "scripted-a", "lenient"),
    ("sample-argus-2", "scripted-b", "strict"),
]

CONTRACT = Contract(
    title="Round invoice totals once",
    spec="Totals are rounded half-up to the currency's minor unit, once, after tax.",
    current="`tally/total.py` rounds every line to two decimals, then adds them.",
    gaps=(
        Gap(id="G1", text="Long invoices drift by a cent or more."),
        Gap(id="G2", text="Yen amounts get two decimals."),
        Gap(id="G3", text="Credit notes repeat the same logic."),
    ),
    fixes=(
        Item(id="F1", text="Round once, after tax.", gaps=("G1",)),
        Item(id="F2", text="Use each currency's own minor unit.", gaps=("G2",)),
    ),
    out_of_scope=(Item(id="O1", text="Credit notes.", gaps=("G3",)),),
)


def start_sample(actor: User) -> Run:
    """Add the sample project and its agents, and start its run. Called again, it returns that same run."""
    require_admin(actor)
    home = settings.TRIDENT_HOME
    with locked(home.lock("sample")):
        source = home.samples / "tally"
        project = Project.objects.filter(source=str(source)).first()
        if project is None:
            if Project.objects.filter(name=NAME).exists():
                raise ValidationError(f"The sample needs the name “{NAME}”, which one of your projects has.")
            forge, *reviewers = _add_agents(actor)
            _make_repository(source)
            chosen = {"planner": forge, "builder": forge, "reviewers": reviewers}
            project = add_project(actor, name=NAME, source=str(source), settings=chosen)
        return start_run(actor, project, CONTRACT, source=CONTRACT.as_text(), key=NAME)


def _add_agents(actor: User) -> list[str]:
    script = shutil.copy(HERE / "script.py", settings.TRIDENT_HOME.tools / "sample-script.py")
    python = str(Path(sys.executable).resolve())
    for name, vendor, part in AGENTS:
        agent = Agent.objects.filter(name=name, scripted=True).first() or Agent(scripted=True)
        save_agent(actor, agent, name=name, kind="command", vendor=vendor, command=[python, "-I", str(script), part])
    return [name for name, _, _ in AGENTS]


def _make_repository(path: Path) -> None:
    if path.exists():
        return
    draft = Path(tempfile.mkdtemp(dir=path.parent))
    shutil.copytree(HERE / "sample", draft, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    for command in (["init", "--template=", "--initial-branch=main"], ["add", "."], ["commit", "-m", "Add tally"]):
        git("-c", "user.name=Trident", "-c", f"user.email={EMAIL}", *command, env=ISOLATED, cwd=draft)
    draft.rename(path)
