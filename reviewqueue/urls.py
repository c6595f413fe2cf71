from django.urls import include, path

from reviewqueue.views import queue, start

urlpatterns = [
    path("", queue.queue, name="queue"),
    path("decisions/<int:pk>", queue.card, name="card"),
    path("start", start.start, name="start"),
    path("start/sample", start.sample, name="sample"),
    path("", include("reviewqueue.runs.urls")),
]
