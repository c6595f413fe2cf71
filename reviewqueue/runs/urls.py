from django.urls import path

from reviewqueue.runs import views
from trident.jobs.actions import resume, stop

urlpatterns = [
    path("decisions/<int:pk>/diff", views.card_diff, name="card_diff"),
    path("runs", views.runs, name="runs"),
    path("runs/<int:pk>", views.run, name="run"),
    path("runs/<int:pk>/attempts/<int:attempt>", views.run, name="attempt"),
    path("runs/<int:pk>/diff", views.run_diff, name="diff"),
    path("runs/<int:pk>/contract", views.run, {"tab": "contract"}, name="contract"),
    path("runs/<int:pk>/receipt", views.run, {"tab": "receipt"}, name="receipt"),
    path("runs/<int:pk>/stop", views.control, {"action": stop}, name="stop"),
    path("runs/<int:pk>/resume", views.control, {"action": resume}, name="resume"),
]
