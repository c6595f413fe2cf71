"""The editor as a person uses it."""

import re

from playwright.sync_api import expect

from tests.pages.browsing import PASSWORD
from tests.support.instance import eventually


def signed_in(client, name):
    """Signs an httpx client in, through the login page."""
    login = client.get("/", follow_redirects=True).url
    client.post(
        login, data={"username": name, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
    )
    return client


class Editor:
    def __init__(self, page):
        self.page, self.keys = page, page.keyboard
        self.checks = page.get_by_role("complementary", name="Checks")
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def open(self, url):
        self.page.goto(url)
        expect(self.page.get_by_text("Checked against main at")).to_be_visible()
        return self

    def field(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.keys.press("Control+v")

    def show(self, view):
        self.page.get_by_text(view, exact=True).click()
        expect(self.field("Title" if view == "Form" else "Brief as text")).to_be_visible()
        return self

    def text(self):
        return self.show("Text").field("Brief as text").input_value()

    def repair(self, problem, button):
        remark = self.checks.get_by_role("listitem").filter(has_text=problem).first
        remark.get_by_role("button", name=button, exact=True).click()

    def says(self, words):
        expect(self.page.get_by_text(words).filter(visible=True).first).to_be_visible()

    def is_ready(self):
        self.says("Ready.")

    def saved(self):
        """The text that the server has, once it has all that was typed."""
        expect(self.page.get_by_text("Saved", exact=True)).to_be_visible()
        return self.stored()

    def stored(self):
        return self.page.request.get(f"{self.page.url.replace('/briefs/', '/editor/briefs/')}/state").json()["source"]

    def submitted(self):
        """The number of the run whose page the browser has gone to."""
        self.page.wait_for_url(re.compile(r"/runs/\d+$"))
        return int(self.page.url.rpartition("/")[2])

    def hold(self, pattern):
        return Held(self.page, pattern)


class Held:
    """Requests that get no reply until the test releases them."""

    def __init__(self, page, pattern):
        self.page, self.routes, self.released = page, [], False
        page.route(pattern, lambda route: route.continue_() if self.released else self.routes.append(route))

    def wait(self):
        # Playwright runs its handlers only while it is being called.
        eventually(lambda: self.page.evaluate("1") and self.routes, "a request")

    def release(self):
        self.released = True
        for route in self.routes:
            route.continue_()
