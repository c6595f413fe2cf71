from tests.pages.records import fields, submit
from trident.accounts.models import User


def test_the_profile_shows_the_time_zone_that_was_chosen(db, client):
    client.force_login(User.objects.create_user("person"))
    assert fields(client.get("/settings/you"))["time_zone"] == "UTC"

    assert submit(client, "/settings/you", time_zone="Asia/Tokyo").status_code == 302

    assert fields(client.get("/settings/you"))["time_zone"] == "Asia/Tokyo"
