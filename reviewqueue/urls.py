from django.urls import include, path

from reviewqueue.views import holding, queue, start
from trident.jobs.pausing import pause, unpause
from trident.pipeline.takeover import hand_back, take_over

urlpatterns = [
    path("", queue.queue, name="queue"),
    path("decisions/<int:pk>", queue.card, name="card"),
    path("decisions/<int:pk>/next", queue.following, name="next_card"),
    path("decisions/<int:pk>/undo", queue.undo, name="undo"),
    path("decisions/<int:pk>/snooze", queue.snooze, name="snooze"),
    path("decisions/<int:pk>/take-over", holding.run_of_card, {"action": take_over}, name="card_take_over"),
    path("decisions/<int:pk>/hand-back", holding.run_of_card, {"action": hand_back}, name="card_hand_back"),
    path("pause", holding.everything, {"action": pause}, name="pause"),
    path("unpause", holding.everything, {"action": unpause}, name="unpause"),
    path("start", start.start, name="start"),
    path("start/sample", start.sample, name="sample"),
    path("", include("reviewqueue.runs.urls")),
]
