from django.urls import reverse

from trident.accounts.models import User


def test_guessing_a_password_is_cut_off_without_locking_out_others(client, db):
    for name in ("guessed", "other"):
        User.objects.create_user(name, password="right")
    for _ in range(10):
        client.post(reverse("login"), {"username": "guessed", "password": "wrong"})

    assert "too many tries" in client.post(reverse("login"), {"username": "guessed", "password": "right"}).text
    assert client.post(reverse("login"), {"username": "other", "password": "right"}).status_code == 302
