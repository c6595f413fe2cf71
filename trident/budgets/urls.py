from django.urls import path

from trident.budgets import views

urlpatterns = [
    path("settings/projects/<str:name>/budgets", views.budgets, name="budgets"),
    path("decisions/<int:pk>/budget", views.raise_budget, name="raise_budget"),
]
