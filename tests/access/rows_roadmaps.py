from briefs.roadmaps.actions import create_roadmap
from briefs.roadmaps.milestones import MilestoneEdit, save_milestone
from tests.access.table import ADMIN, AUTHOR, MAINTAINER, SIGNED_IN, VIEWER, api, page, socket
from tests.access.world import TITLE

ONE = "/roadmaps/{roadmap.pk}"
WRITING = ("refresh", "replan", "cancel", "document")

ROWS = [
    page("GET", "/roadmaps", SIGNED_IN),
    page("GET", "/roadmaps/new", SIGNED_IN),
    page("GET POST", "/roadmaps/new/{project.name}", AUTHOR),
    page("GET POST", "/roadmaps/interview", ADMIN),
    page("GET", ONE, VIEWER),
    page("GET", f"{ONE}/spec", VIEWER),
    page("GET POST", f"{ONE}/start", MAINTAINER),
    page("POST", f"{ONE}/pause", MAINTAINER),
    *(page("GET POST", f"{ONE}/milestones/{which}", AUTHOR) for which in ("new", "1")),
    *(
        page("POST", f"{ONE}/{verb}", AUTHOR)
        for verb in (*WRITING, "delete", "spec", "milestones/1/drop", "proposals/1/accept", "proposals/1/discard")
    ),
    socket(f"/live{ONE}", VIEWER),
    api("GET", "/projects/{project.name}/roadmaps", VIEWER),
    api("POST", "/projects/{project.name}/roadmaps", AUTHOR),
    api("POST", "/interviews", ADMIN),
    api("GET", ONE, VIEWER),
    api("DELETE", ONE, AUTHOR),
    api("PUT", f"{ONE}/spec", AUTHOR),
    api("PUT DELETE", f"{ONE}/milestones/1", AUTHOR),
    *(api("POST", f"{ONE}/{verb}", AUTHOR) for verb in (*WRITING, "accept", "discard", "milestones")),
    *(api("POST", f"{ONE}/{verb}", MAINTAINER) for verb in ("start", "pause")),
]


def furnish(world):
    world.roadmap = create_roadmap(world.author, world.project, text="It is hidden.", title=TITLE)
    save_milestone(world.author, world.roadmap, MilestoneEdit(title=TITLE, checks=[{"name": "a", "command": "true"}]))
