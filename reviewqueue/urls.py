from django.urls import include, path

from reviewqueue.audit import views as audit
from reviewqueue.digest import views as digest
from reviewqueue.insights import views as insights
from reviewqueue.views import logs, pausing, queue, start, zone
from trident.jobs.pausing import pause, unpause

urlpatterns = [
    path("", queue.queue, name="queue"),
    path("decisions/<int:pk>", queue.card, name="card"),
    path("decisions/<int:pk>/next", queue.following, name="next_card"),
    path("decisions/<int:pk>/undo", queue.undo, name="undo"),
    path("decisions/<int:pk>/resume", queue.unpark, name="unpark"),
    path("decisions/<int:pk>/snooze", queue.snooze, name="snooze"),
    path("attempts/<int:pk>/log", logs.log, name="log"),
    path("pause", pausing.switch, {"action": pause}, name="pause"),
    path("unpause", pausing.switch, {"action": unpause}, name="unpause"),
    path("digest", digest.page, name="digest"),
    path("insights", insights.page, name="insights"),
    path("settings/audit", audit.page, name="audit"),
    path("settings/audit.csv", audit.page, {"export": True}, name="audit_export"),
    path("settings/zone", zone.offer, name="offer_zone"),
    path("start", start.start, name="start"),
    path("start/sample", start.sample, name="sample"),
    path("", include("reviewqueue.receipts")),
    path("", include("reviewqueue.roadmaps")),
    path("", include("reviewqueue.runs.urls")),
    path("", include("reviewqueue.batches.urls")),
    path("", include("reviewqueue.together.urls")),
]
