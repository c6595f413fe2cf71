from django.urls import path, re_path

from trident.supplies import views

PROJECT = "settings/projects/<str:name>"

urlpatterns = [
    path(f"{PROJECT}/environment", views.environment, name="environment"),
    re_path(r"^settings/projects/(?P<name>[^/]+)/new-(?P<kind>variable|file)\Z", views.edit_supply, name="new_supply"),
    path(f"{PROJECT}/environment/<int:pk>", views.edit_supply, name="supply"),
    path(f"{PROJECT}/environment/<int:pk>/remove", views.remove_supply, name="remove_supply"),
    path(f"{PROJECT}/services", views.services, name="services"),
]
