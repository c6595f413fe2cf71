"""What a restored instance lets in and sends out before an admin has looked at it."""

import pytest
from django.test import Client

from reviewqueue.notices import codes
from tests.pages.conftest import signed_in
from tests.people.steps import api_of, by_password, is_signed_in, link_in
from trident.operations.archive import BackupError
from trident.operations.doors import close_doors


def test_whoever_was_shut_out_after_the_backup_cannot_come_back_before_the_admin_has_looked(admin):
    leaver, _ = signed_in("leaver", is_superuser=True), signed_in("stayer")
    token, code = api_of("leaver"), codes.issue(leaver.user)
    reset = link_in(admin.post("/settings/people/leaver", {"do": "reset"}))
    invitation = token.send("post", "/invitations", note="A friend").json()["url"]
    for unclear in ("", "stayer"):
        with pytest.raises(BackupError, match="Admins who can: admin, leaver"):
            close_doors(unclear)

    assert "only admin sign in" in close_doors("admin")[-1]
    assert token.send("get", "/projects").status_code == 401
    assert [Client().get(link).status_code for link in (reset, invitation)] == [410, 410]
    assert Client().post(f"/phone/{code}").status_code == 403
    assert "just been restored" in by_password("stayer").answer.text
    assert not any(map(is_signed_in, [leaver, by_password("leaver")]))

    admin = by_password("admin")
    assert "Restored from a backup" in admin.get("/").text
    admin.post("/settings/people/leaver", {"do": "remove"})
    api_of("admin").send("put", "/pause", paused=False)
    assert (is_signed_in(by_password("stayer")), is_signed_in(by_password("leaver"))) == (True, False)


def test_the_only_admin_need_not_be_named(admin):
    close_doors("")
    assert is_signed_in(by_password("admin"))
