from django.urls import path

from briefs.batches import views as making
from briefs.batches.actions import resume_batch, stop_batch
from reviewqueue.batches import views

urlpatterns = [
    path("batches", views.batches, name="batches"),
    path("batches/new", making.choose, name="new_batch"),
    path("batches/new/<str:name>", making.order, name="order_batch"),
    path("batches/<int:pk>", views.batch, name="batch"),
    path("batches/<int:pk>/plans", views.plans, name="batch_plans"),
    path("batches/<int:pk>/stop", views.steer, {"action": stop_batch}, name="stop_batch"),
    path("batches/<int:pk>/resume", views.steer, {"action": resume_batch}, name="resume_batch"),
]
