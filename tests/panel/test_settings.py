from tests.pages.records import submit

PAGE = "/settings/projects/tally/specialists"


def test_an_admin_adds_changes_and_removes_a_specialist(admin, people, project):
    def listed():
        project.refresh_from_db()
        return [(each["name"], each["paths"]) for each in project.chosen["specialists"]]

    assert people.maintainer.get(PAGE).status_code == 403
    submit(admin, PAGE, name="Security & keys", paths="auth/\r\n\r\n*.sql")
    assert listed() == [("Security & keys", ["auth/", "*.sql"])]
    assert "name of its own" in submit(admin, PAGE, name="Security & keys").text

    submit(admin, f"{PAGE}?edit=Security+%26+keys", name="Security")
    submit(admin, "/settings/projects/tally", max_rounds="3")
    assert listed() == [("Security", ["auth/", "*.sql"])]
    submit(admin, f"{PAGE}?edit=Security", remove="")
    assert listed() == []
