import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, create_the_admin, fits, follow, press


@pytest.mark.long
def test_an_admin_adds_a_secret_a_file_and_a_database(own_trident, repo, new_page, tmp_path):
    def look(name):
        for viewport in (DESKTOP, PHONE):
            page.set_viewport_size(viewport)
            assert fits(page)
            page.screenshot(path=tmp_path / f"{name}-{viewport['width']}.png")
        assert_accessible(page)

    project, page = own_trident.project(repo), new_page(PHONE)
    create_the_admin(page, own_trident)
    page.goto(f"{own_trident.url}/settings/projects/{project}")
    follow(page, "Environment")
    follow(page, "Add a variable")
    page.get_by_label("Name").fill("NPM_TOKEN")
    page.get_by_label("Value").fill("tok-4f9c2b7e1d")
    press(page, "Add the variable")
    expect(page.get_by_text("Nothing was saved")).to_be_visible()
    expect(page.get_by_label("Value")).to_have_value("tok-4f9c2b7e1d")
    look("variable")
    page.get_by_label("Set-up").check()
    press(page, "Add the variable")

    follow(page, "Add a file")
    page.get_by_label("Path").fill(".env.local")
    page.get_by_label("upload").set_input_files({"name": "env", "mimeType": "text/plain", "buffer": b"DEBUG=true\n"})
    page.get_by_label("Checks").check()
    press(page, "Add the file")
    expect(page.get_by_role("link", name=".env.local")).to_contain_text("Secret")
    look("environment")

    page.goto(f"{own_trident.url}/settings/projects/{project}/services")
    page.get_by_label("Services", exact=True).fill("[services.postgres]")
    press(page, "Save")
    expect(page.get_by_text("port 5432")).to_be_visible()
    look("services")
