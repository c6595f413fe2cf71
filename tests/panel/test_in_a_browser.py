import re

import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, follow, member, press, sign_in
from tests.panel.moves import answers, finding, finds
from tests.panel.test_amendments import CORRECTION, proposes
from tests.support.instance import AUTO, Instance


def looks_right(page):
    assert fits(page)
    assert_accessible(page)


@pytest.mark.long
@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_person_amends_overrules_merges_and_drafts_a_brief_from_a_note(tmp_path, repo, new_page, viewport):
    repo.commit({"docs/spec.md": "Any case\nwill do.\n"})
    crash = finding("An empty ledger crashes `read_all()`, which takes its first line unchecked.")
    leak = finding("The token is written to the log.", kind="security", line=2)
    note = finding("The line is too terse to explain the work.", kind="note")
    sound = {"met": True, "evidence": "Only `work.txt` and the spec change."}
    cleared = [{"finding": "R2", "evidence": "`load()` returns early on an empty file."}]
    first = {"review:1": finds(leak), "review": finds(settled=cleared, scope=sound, summary="It meets F1.")}
    second = {"review:1": finds(crash, leak, note), "review": finds(crash, summary="One crash is left.")}
    forge = proposes(CORRECTION) | {"fix": answers("disputed", "Its only caller checks for that.", "R2")}

    with Instance(tmp_path / "trident", {"TRIDENT_UNDO_SECONDS": "0"}) as trident:
        run = trident.run(repo, forge, reviewers=[trident.agent(first, "a"), trident.agent(second, "b")], **AUTO)
        page = new_page(viewport)
        name = member(trident, run.project)
        trident.command("token", name, "--admin", check=True)
        sign_in(page, trident, name)

        def open_card(kind):
            page.goto(f"{trident.url}/decisions/{run.asks(kind)['id']}")
            looks_right(page)

        open_card("plan")
        expect(page.locator(".diff-line.added", has_text="Capitals").last).to_be_visible()
        press(page, "Approve")
        page.get_by_text("Approved the plan").wait_for()

        open_card("stuck")
        expect(page.locator("#findings")).to_contain_text("Its only caller checks for that.")
        expect(page.locator("#findings")).to_contain_text("returns early on an empty file")
        press(page, "Overrule the chosen")
        expect(page.get_by_role("alert")).to_contain_text("Choose the findings to overrule")
        page.get_by_label("Overrule R2").check()
        press(page, "Overrule the chosen")
        page.get_by_text("Overruled R2").wait_for()

        open_card("merge")
        expect(page.locator("#findings")).to_contain_text("Both vendors")
        press(page, "Merge")
        page.get_by_text("Approved the merge").wait_for()
        run.merges()

        page.goto(f"{trident.url}/runs/{run.id}/receipt")
        expect(page.get_by_text("approved the amendment")).to_be_visible()
        looks_right(page)
        with page.expect_download() as download:
            follow(page, "Download as Markdown")
        assert "overruled R2" in download.value.path().read_text()

        follow(page, "debt list")
        page.get_by_text(note["text"]).wait_for()
        looks_right(page)
        press(page, "New brief from this note")
        expect(page).to_have_title(re.compile("too terse"))

        page.goto(f"{trident.url}/settings/projects/{run.project}")
        follow(page, "Specialists")
        page.get_by_label("Subject").fill("Security")
        press(page, "Add")
        expect(page.get_by_role("link", name="Security")).to_contain_text("Every change")
        looks_right(page)
