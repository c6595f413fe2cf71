from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_out


class Notices(AppConfig):
    name = "reviewqueue.notices"

    def ready(self) -> None:
        from reviewqueue.notices.signing_out import forget_device

        user_logged_out.connect(forget_device)
