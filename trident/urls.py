from django.http import HttpResponse
from django.urls import path

from trident import api
from trident.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", api.urls),
    path("welcome/<str:secret>", lambda request, secret: HttpResponse(), name="first_run"),
]
