from django.urls import path

from trident.onboarding import views

PAGE = "settings/projects/<str:name>/onboarding"

urlpatterns = [
    path(PAGE, views.page, name="onboarding"),
    path(f"{PAGE}/progress", views.progress, name="onboarding_progress"),
    path(f"{PAGE}/start", views.start, name="start_onboarding"),
    path(f"{PAGE}/stop", views.stop, name="stop_onboarding"),
    path(f"{PAGE}/confirm", views.confirm, name="confirm_onboarding"),
    path(f"{PAGE}/file", views.add_file, name="onboarding_file"),
]
