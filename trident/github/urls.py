from django.urls import path

from trident.github import webhooks

urlpatterns = [
    path("github/webhooks/<uuid:key>", webhooks.receive, name="github_webhook"),
]
