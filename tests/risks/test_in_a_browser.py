import pytest
from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import DESKTOP, PHONE, fits, follow, member, sign_in
from tests.support.instance import AUTO

TESTS = "".join(f"def test_case_{number}():\n    assert rate({number}) == {number}\n\n" for number in range(100))
DEEP = "billing/a_folder_with_a_very_long_name/and_another_one_beneath_it/a&b#c.py"
FORGE = f"""sed -i '/rate(9[0-4])/s/==/>=/' test_rates.py
mkdir -p "$(dirname '{DEEP}')"; printf 'import os\\nx = 1  # noqa\\n' > '{DEEP}'"""


@pytest.mark.long
@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_each_flag_on_the_card_leads_to_its_line(trident, repo, new_page, viewport):
    repo.commit({"test_rates.py": TESTS, "trident.toml": 'protected_paths = ["billing/"]\n'})
    run = trident.run(repo, {"build": {"sh": FORGE}}, protected_paths=["vault/"], **AUTO)
    card = run.asks("merge")
    assert [flag["kind"] for flag in card["subject"]["flags"]] == ["protected", "tests_weakened", "silenced"]

    page = new_page(viewport)
    sign_in(page, trident, member(trident, run.project))
    page.goto(f"{trident.url}/decisions/{card['id']}")
    page.get_by_text("2 more").click()
    assert_accessible(page)
    assert fits(page)
    follow(page, "test_rates.py:284")
    expect(page.locator(".diff-line:target")).to_contain_text("assert rate(94) == 94")
    expect(page.locator(".diff-line:target")).to_be_in_viewport()

    page.goto(f"{trident.url}/runs/{run.id}/receipt")
    follow(page, "a&b#c.py:2")
    expect(page.locator(".diff-line:target")).to_contain_text("x = 1  # noqa")
