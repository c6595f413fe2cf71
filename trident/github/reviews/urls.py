from django.urls import path

from trident.github.reviews import views

urlpatterns = [path("projects/<str:name>/reviews", views.reviews, name="pull_reviews")]
