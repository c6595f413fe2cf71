"""What agents are told of earlier runs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest

from trident.agents.text import shorten, storable
from trident.context.map import Map, map_for
from trident.jobs.models import Job
from trident.pipeline.memory.likeness import says_the_same
from trident.pipeline.models import Lesson
from trident.pipeline.panel.places import NOTE

MAX_TOLD, MAX_TEXT = 12, 1000
# Of the files that are ranked for a task, this many count as its own.
LIKELY = 10
MAX_PATHS, MAX_READ, MAX_NAMED = 300, 1000, 5


@dataclass
class Recollection:
    kind: str
    text: str
    files: set[str] = field(default_factory=set)
    runs: set[int] = field(default_factory=set)

    def __str__(self) -> str:
        what = "A person asked for changes" if self.kind == Lesson.REQUEST else f"A reviewer found ({self.kind})"
        times = f", in {len(self.runs)} runs" if len(self.runs) > 1 else ""
        return f"{what}{times}. Files: {', '.join(sorted(self.files)[:MAX_NAMED])}\n{shorten(self.text, MAX_TEXT)}"


def likely_files(job: Job, found: Map, task: str) -> list[str]:
    """For work whose files are not yet known. With the map turned off, it ranks only if there is anything to recall."""
    if not job.project.settings.map_tokens and job.project.lessons.filter(deleted=False).exists():
        found = map_for(job.project.mirror, found.commit, task, 0)
    return found.paths[:LIKELY]


def recalled(job: Job, paths: Iterable[str]) -> list[Recollection]:
    """What other runs of the job's project taught about these files, in one query: people's requests and blocking
    findings by turns, so that neither crowds out the other, and then notes. Of each, the most often made come first.
    Give the likeliest paths first.

    A job that reads an outsider's unapproved text gets nothing, since what it writes may be posted back to them.
    """
    wanted = list(dict.fromkeys(map(storable, paths)))[:MAX_PATHS]
    if not wanted or job.is_unvetted:
        return []
    lessons = Lesson.objects.remembered().filter(project=job.project_id, places__path__in=wanted).exclude(run=job.pk)
    found: dict[object, list[Recollection]] = {}
    rows = lessons.order_by("-pk").values_list("topic", "kind", "text", "places__path", "run")
    for topic, kind, text, path, run in rows[:MAX_READ]:
        kin = found.setdefault(topic or text, [])
        if not (same := next((each for each in kin if says_the_same(each.text, text)), None)):
            kin.append(same := Recollection(kind, text))
        same.files.add(path)
        same.runs.add(run)
    every = sorted((each for kin in found.values() for each in kin), key=lambda each: -len(each.runs))
    requests, notes = ([each for each in every if each.kind == kind] for kind in (Lesson.REQUEST, NOTE))
    blocking = [each for each in every if each.kind not in (Lesson.REQUEST, NOTE)]
    return [*(each for pair in zip_longest(requests, blocking) for each in pair if each), *notes][:MAX_TOLD]
