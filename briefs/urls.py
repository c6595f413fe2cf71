from django.urls import path

from briefs import views

urlpatterns = [path("briefs/new", views.new_brief, name="new_brief")]
