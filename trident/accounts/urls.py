from django.contrib.auth.views import LogoutView
from django.urls import path

from trident.accounts import profile, views

urlpatterns = [
    path("welcome/<str:secret>", views.first_run, name="first_run"),
    path("login", views.sign_in, name="login"),
    path("settings/you", profile.profile, name="profile"),
    path("logout", LogoutView.as_view(), name="logout"),
]
