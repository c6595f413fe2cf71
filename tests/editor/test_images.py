import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from briefs.editor.images import MAX_IMAGE_BYTES
from briefs.models import Brief
from tests.editor.tabs import FEES, PNG, Tab
from trident.pipeline.models import Attachment, Run


@pytest.fixture
def tab(people):
    tab = Tab(people.author)
    tab.save(FEES)
    return tab


def attach(tab, content=PNG, name="shot.png"):
    return tab.post("images", image=SimpleUploadedFile(name, content, "image/png"))


def test_an_image_is_served_as_what_it_holds_and_only_to_members(people, tab):
    gif = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")
    attach(tab, gif, "page.html")
    address = f"/attachments/{Attachment.objects.get().pk}"
    served = people.viewer.get(address)
    assert (served.content, served["Content-Type"], served["X-Content-Type-Options"]) == (gif, "image/gif", "nosniff")
    assert people.outsider.get(address).status_code == 404


def test_what_is_no_image_too_large_or_one_too_many_is_refused(tab):
    assert "not a PNG" in attach(tab, b'<svg xmlns="http://www.w3.org/2000/svg"/>').json()["refused"]
    assert "10 MB" in attach(tab, PNG.ljust(MAX_IMAGE_BYTES + 1)).json()["refused"]
    assert attach(tab, PNG.ljust(MAX_IMAGE_BYTES)).status_code == 200
    for _ in range(9):
        attach(tab)
    assert "at most 10 images" in attach(tab).json()["refused"]
    assert Attachment.objects.count() == 10


def test_an_image_that_is_removed_from_the_brief_stays_with_the_contract_that_has_it(tab):
    attach(tab)
    tab.send("submit")
    tab.post(f"images/{Attachment.objects.get().pk}/remove")
    assert (Brief.objects.get().attachments.count(), Run.objects.get().version.attachments.count()) == (0, 1)
