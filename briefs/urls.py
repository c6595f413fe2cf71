from django.urls import include, path

urlpatterns = [path("", include("briefs.editor.urls")), path("", include("briefs.library.urls"))]
