from tests.pages.conftest import admin, project  # noqa: F401


def test_review_bots_are_typed_as_people_write_them_and_a_bad_cap_is_refused(admin, project):  # noqa: F811
    address = f"/settings/projects/{project.name}"

    assert admin.post(address, {"review_bots": "@critic[bot], other", "ci_grace": "0"}).status_code == 302
    assert admin.post(address, {"max_pull_requests": "0"}).status_code != 302

    project.refresh_from_db()
    assert project.chosen == {"review_bots": ["critic[bot]", "other"], "ci_grace": 0}
