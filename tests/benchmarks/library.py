"""The list of briefs when it is long, and a large import."""

import subprocess
import sys

import httpx

from tests.benchmarks.timing import ms, spread, timed
from tests.library.texts import DEFERRING
from tests.pages.browsing import PASSWORD, member
from tests.support.instance import Instance
from tests.support.repository import Repository

BRIEFS, FILES = 20_000, 10
BACKGROUND = "Customers compare the total with their own sum, and write in when the two differ. " * 9
RUSSIAN = "Итог счёта округляется один раз.\n"

# Half of the briefs get a merged run. Rows are written directly, since 10,000 real runs would take hours.
MERGE = """\
import django
django.setup()
from django.db import transaction
from briefs.models import Brief
from tests.benchmarks.seeding import add_contracts, add_runs
from trident.jobs.models import Job
half = list(Brief.objects.order_by("pk"))[::2]
with transaction.atomic():
    jobs = add_runs([Job(project_id=each.project_id, kind="run", title=each.title, state="finished") for each in half])
    add_contracts(jobs, half[0].text)
    for brief, job in zip(half, jobs):
        Brief.objects.filter(pk=brief.pk).update(run=job.pk)
"""


def library(folder):
    with (
        Instance(folder / "trident") as trident,
        httpx.Client(base_url=trident.url, trust_env=False, timeout=300) as web,
    ):
        project = trident.project(Repository.create(folder / "repo"))

        def post(path, data, **more):
            token = {"csrfmiddlewaretoken": web.cookies["csrftoken"]}
            assert web.post(path, data=data | token, **more).status_code == 302

        def bring_in(number):
            texts = (f"Task {number}x{each}: {DEFERRING}\nBACKGROUND: {BACKGROUND}" for each in range(BRIEFS // FILES))
            file = "".join(f"<!-- brief -->\n{text}\n{RUSSIAN if number == 1 else ''}" for text in texts)
            post("/briefs/import", {"project": project, "key": "key"}, files={"files": ("all.md", file)})

        def get(path, htmx=True):
            return timed(lambda: web.get(path, headers={"HX-Request": "true"} if htmx else {}).raise_for_status())

        login = web.get("/", follow_redirects=True).url
        post(login, {"username": member(trident, project, role="author"), "password": PASSWORD})
        imports = [timed(lambda number=number: bring_in(number)) for number in range(FILES)]
        yield f"Import {BRIEFS // FILES:,} briefs of 1 KB", spread(imports)
        env = trident.env | {"DJANGO_SETTINGS_MODULE": "trident.settings"}
        subprocess.run([sys.executable, "-c", MERGE], env=env, check=True)

        yield f"First search of {BRIEFS:,} new briefs", ms(get("/briefs?q=total"))
        yield f"The list of {BRIEFS:,} briefs", spread([get("/briefs", htmx=False) for _ in range(20)])
        for what, query in [("a rare word", "q=7x1234"), ("common words", "q=total+differ"), ("state", "state=merged")]:
            yield f"Search them by {what}", spread([get(f"/briefs?{query}") for _ in range(20)])
        yield f"Deferred items of {BRIEFS // 2:,} runs", spread([get("/briefs/deferred") for _ in range(20)])
        yield f"Export {BRIEFS // FILES:,} briefs", spread([get("/briefs/export?q=СЧЁТА") for _ in range(5)])
