from django.urls import path, re_path

from trident.agents.install import RELEASES
from trident.projects import views
from trident.projects.specialists import specialists

urlpatterns = [
    path("settings", views.overview, name="settings"),
    path("settings/new-agent", views.edit_agent, name="new_agent"),
    path("settings/agents/<int:pk>", views.edit_agent, name="agent"),
    path("settings/agents/<int:pk>/remove", views.remove_agent, name="remove_agent"),
    re_path(rf"^settings/install/(?P<kind>{'|'.join(RELEASES)})\Z", views.install_cli, name="install_cli"),
    path("settings/new-project", views.add_project, name="new_project"),
    path("settings/projects/<str:name>", views.edit_project, name="project"),
    path("settings/projects/<str:name>/specialists", specialists, name="specialists"),
]
