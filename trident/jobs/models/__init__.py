from trident.jobs.cards import Action
from trident.jobs.models.attempts import Artifact, Attempt, Checkout
from trident.jobs.models.budget import Budget
from trident.jobs.models.decisions import Decision, Message
from trident.jobs.models.job import Event, Hold, Job, Obstacle, OfProjects, Pause

__all__ = [
    "Action",
    "Artifact",
    "Attempt",
    "Budget",
    "Checkout",
    "Decision",
    "Event",
    "Hold",
    "Job",
    "Message",
    "Obstacle",
    "OfProjects",
    "Pause",
]
