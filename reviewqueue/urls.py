from django.urls import path

from reviewqueue.views import queue, runs, start
from trident.jobs.actions import resume, stop

urlpatterns = [
    path("", queue.queue, name="queue"),
    path("decisions/<int:pk>", queue.card, name="card"),
    path("decisions/<int:pk>/diff", runs.card_diff, name="card_diff"),
    path("start", start.start, name="start"),
    path("start/sample", start.sample, name="sample"),
    path("runs", runs.runs, name="runs"),
    path("runs/<int:pk>", runs.run, name="run"),
    path("runs/<int:pk>/attempts/<int:attempt>", runs.run, name="attempt"),
    path("runs/<int:pk>/diff", runs.run_diff, name="diff"),
    path("runs/<int:pk>/contract", runs.run, {"tab": "contract"}, name="contract"),
    path("runs/<int:pk>/receipt", runs.run, {"tab": "receipt"}, name="receipt"),
    path("runs/<int:pk>/stop", runs.control, {"action": stop}, name="stop"),
    path("runs/<int:pk>/resume", runs.control, {"action": resume}, name="resume"),
]
