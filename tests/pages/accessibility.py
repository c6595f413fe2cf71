"""WCAG 2.2 AA and axe's best practices, checked in a real browser."""

from axe_playwright_python.sync_playwright import Axe

TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
# The bars at the foot of a phone's screen and the head of a timeline are let go, or axe would count whatever has not
# yet scrolled clear of them as a target that is too small.
RUN = """async (tags) => {
    const bars = document.querySelectorAll(".nav, .actions, .doing");
    bars.forEach((bar) => bar.style.position = "static");
    const { violations } = await axe.run({ runOnly: tags, resultTypes: ["violations"] });
    bars.forEach((bar) => bar.style.position = "");
    return violations;
}"""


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
