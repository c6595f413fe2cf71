from django.urls import path

from reviewqueue.notices import codes, installing, views

WORKER = {"template": "notices/worker.js", "content_type": "text/javascript"}
OFFLINE = {"template": "notices/offline.html", "content_type": "text/html"}

urlpatterns = [
    path("notices", views.page, name="notices"),
    path("notices/<int:pk>/test", views.send_test, name="test_notice"),
    path("notices/<int:pk>/remove", views.remove, name="remove_destination"),
    path("notices/failures/<int:pk>/dismiss", views.dismiss, name="dismiss_failure"),
    path("notices/open", installing.open_cards, name="open_cards"),
    path("phone", codes.show_code, name="show_code"),
    path("phone/<str:secret>", codes.use_code, name="use_code"),
    path("manifest.webmanifest", installing.manifest, name="manifest"),
    # A service worker controls only the folder that it is served from.
    path("worker.js", installing.same_for_everyone, WORKER, name="service_worker"),
    path("offline", installing.same_for_everyone, OFFLINE, name="offline"),
    path("share", installing.share, name="share"),
]
