from django.urls import path

from trident.github import views, webhooks

urlpatterns = [
    path("github/webhooks/<uuid:key>", webhooks.receive, name="github_webhook"),
    path("settings/github", views.overview, name="github"),
    path("settings/github/created", views.app_created, name="github_app_created"),
    path("settings/github/installed", views.app_installed, name="github_app_installed"),
    path("settings/github/token", views.add_token, name="github_token"),
    path("settings/github/app", views.add_app, name="github_app"),
    path("settings/github/<int:pk>", views.show_connection, name="github_connection"),
    path("settings/github/<int:pk>/remove", views.disconnect, name="github_disconnect"),
    path("settings/projects/<str:name>/github/check", views.check_again, name="github_check"),
]
