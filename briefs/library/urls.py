from django.urls import path

from briefs.library.views import brief, listing

urlpatterns = [
    path("briefs", listing.briefs, name="briefs"),
    path("briefs/<int:pk>/export", brief.export, name="brief_export"),
    path("briefs/<int:pk>/duplicate", brief.duplicate, name="brief_duplicate"),
    path("briefs/<int:pk>/archive", brief.archive, name="brief_archive"),
    path("briefs/<int:pk>/template", brief.as_template, name="brief_template"),
]
