"""Photographs the real product for the README."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.pages import scene
from tests.pages.browsing import DESKTOP, PHONE, QUIET
from tests.support.instance import Instance

FOLDER = Path("docs/screenshots")

with (
    tempfile.TemporaryDirectory() as scratch,
    Instance(Path(scratch) / "trident") as instance,
    sync_playwright() as playwright,
):
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
    desktop = browser.new_page(viewport=DESKTOP | {"height": 960})
    paths = scene.set_up(instance, desktop)
    signed_in = desktop.context.storage_state()
    phone = browser.new_page(viewport=PHONE, has_touch=True, device_scale_factor=1.5, storage_state=signed_in)
    for name, page, path, scheme in [
        ("queue-desktop", desktop, paths.cards["merge"], "light"),
        ("run-desktop", desktop, paths.run, "dark"),
        ("queue-phone", phone, "/", "light"),
        ("plan-phone", phone, paths.cards["plan"], "dark"),
        ("diff-phone", phone, f"{paths.cards['merge']}/diff", "light"),
    ]:
        page.emulate_media(color_scheme=scheme)
        page.goto(instance.url + path)
        page.wait_for_selector("[data-socket=live]")
        page.screenshot(path=FOLDER / f"{name}.png", animations="disabled")
        print(FOLDER / f"{name}.png")
