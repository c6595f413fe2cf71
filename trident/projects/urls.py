from django.urls import path

from trident.projects import views
from trident.projects.specialists import specialists

urlpatterns = [
    path("settings/new-project", views.add_project, name="new_project"),
    path("settings/projects/<str:name>", views.edit_project, name="project"),
    path("settings/projects/<str:name>/specialists", specialists, name="specialists"),
]
