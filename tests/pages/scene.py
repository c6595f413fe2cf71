"""A server in the middle of a working day, with every kind of card. Its agents are scripted; all else is real."""

from types import SimpleNamespace

from tests.pages.browsing import create_the_admin, in_django, press
from tests.support.instance import Run
from tests.support.repository import Repository

QUESTION = {
    "text": "Should credit notes share the invoices' sequence of numbers?",
    "options": ["No, give them a sequence of their own: CN-2027-001", "Yes, one sequence for both"],
}
PLAN = {
    "summary": "Deleting a draft leaves a hole in the sequence. Assign the number when an invoice is issued, from one "
    "locked counter for each year.",
    "steps": [
        {"text": "Assign the number in `issue()`.", "fixes": ["F1"], "files": ["ledger/invoice.py"]},
        {"text": "Add a counter table, and lock its row.", "fixes": ["F2"], "files": ["ledger/numbering.py"]},
        {"text": "Test a deleted draft, and two issues at once.", "fixes": ["F1", "F2"], "files": ["tests/test_no.py"]},
    ],
    "risks": ["Open drafts lose the numbers that they have now."],
}
FORGE = {
    "plan": [
        {"if": "Number credit notes", "result": {"summary": "The law allows either way.", "questions": [QUESTION]}},
        {"if": "without gaps", "result": PLAN},
        {"if": "from CSV", "sh": "echo 'The model did not answer: 529 Overloaded'", "exit": 1},
    ],
    "build": [{"if": "Split a payment", "wait": "never"}, {"sh": "echo 'Due on {due}' > reminder.txt"}],
}
NAME_AGENTS = """\
from trident.projects.models import Agent
for old, new in zip(sys.argv[1:], ["forge", "argus-1", "argus-2"]):
    Agent.objects.filter(name=old).update(name=new, scripted=True)
"""


def brief(title, *fixes):
    closing = "".join(f"- (G1) {fix}\n" for fix in fixes)
    return (
        f"{title}\n\nSPEC: {' '.join(fixes)}\nCURRENT: The ledger does not do this.\nGAP: It is missing.\n"
        f"FIXES:\n{closing}OUT OF SCOPE: Invoices that are already issued.\n"
    )


def set_up(instance, page):
    """Leaves the page signed in as the admin, and returns the paths of the cards and of a run."""
    create_the_admin(page, instance)
    press(page, "Run the scripted sample")
    page.wait_for_url(f"{instance.url}/")
    sample = Run(instance, 1)
    sample.decide("plan")

    in_django(instance, NAME_AGENTS, instance.agent(FORGE), instance.agent(vendor="a"), instance.agent(vendor="b"))
    crew = {"planner": "forge", "builder": "forge", "reviewers": ["argus-1", "argus-2"], "checks": {"tests": "true"}}
    source = str(Repository.create(instance.folder / "ledger").path)
    instance.post("/projects", {"name": "ledger", "source": source, "settings": crew}, 201)
    merged, running, question, plan, stuck = (
        instance.submit("ledger", brief(*words))
        for words in [
            ("Show the due date on reminders", "A reminder names its due date."),
            ("Split a payment across invoices", "One payment settles several invoices."),
            ("Number credit notes", "A credit note has a number.", "The PDF shows it.", "The export lists it."),
            ("Number invoices without gaps", "Drafts never use up a number.", "No two invoices share a number."),
            ("Import invoices from CSV", "A CSV file becomes invoices."),
        ]
    )
    merged.decide("plan")
    running.decide("plan")
    merged.decide("merge")
    merged.merges()
    running.waits_for("never")
    asking = {"question": question, "plan": plan, "stuck": stuck, "merge": sample}
    cards = {kind: f"/decisions/{run.asks(kind)['id']}" for kind, run in asking.items()}
    return SimpleNamespace(cards=cards, run=f"/runs/{sample.id}", merged=f"/runs/{merged.id}")
