"""WCAG 2.2 AA and axe's best practices, checked in a real browser."""

from axe_playwright_python.sync_playwright import Axe

TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
RUN = "tags => axe.run({runOnly: tags, resultTypes: ['violations']}).then(found => found.violations)"


def violations(page):
    """One line for each element that breaks a rule, as the page stands, in light and in dark."""
    if not page.evaluate("() => 'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        for rule in page.evaluate(RUN, TAGS):
            for node in rule["nodes"]:
                found.append(f"{scheme}: {rule['id']}: {node['html'][:160]}: {node['failureSummary']}")
    return found


def assert_accessible(page):
    found = violations(page)
    assert not found, "\n".join([page.url, *found])
