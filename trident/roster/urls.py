from django.urls import path, re_path

from trident.agents.kinds import RELEASES
from trident.roster import views

urlpatterns = [
    path("settings", views.overview, name="settings"),
    path("settings/new-agent", views.edit_agent, name="new_agent"),
    path("settings/agents/<int:pk>", views.edit_agent, name="agent"),
    path("settings/agents/<int:pk>/remove", views.remove_agent, name="remove_agent"),
    path("settings/agents/<int:pk>/sign-out", views.sign_out, name="sign_agent_out"),
    re_path(rf"^settings/install/(?P<kind>{'|'.join(RELEASES)})\Z", views.install_cli, name="install_cli"),
]
