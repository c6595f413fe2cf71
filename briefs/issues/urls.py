from django.urls import path

from briefs.issues import views

urlpatterns = [path("projects/<str:name>/issues", views.issues, name="issues")]
