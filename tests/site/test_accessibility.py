"""Opens every page and dialog of a fully used site, light and dark, under the eyes of axe-core."""

from importlib.resources import files

import pytest

from tests.every_feature import InProcess, use_every_feature
from tests.routes.visitor import visiting

# Preloading would fetch imported stylesheets by a wrong address, and so write to the console itself.
FAULTS = """async (options) => (await axe.run({ resultTypes: ["violations"], preload: false, ...options }))
  .violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => `${id} (${nodes.length}): ${nodes[0].html.slice(0, 160)}`)"""
# Only colours differ between the themes.
THEMES = {
    "light": {"rules": {"label-content-name-mismatch": {"enabled": True}}},
    "dark": {"runOnly": ["color-contrast", "link-in-text-block"]},
}
EDITS = ("Add child", "Rename", "Edit texts", "Move", "Merge", "Deprecate", "Remove")


def faults_on(visitor):
    page, faults = visitor.page, []
    if not page.evaluate("Boolean(window.axe)"):
        page.evaluate((files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8"))
    for theme, options in THEMES.items():
        page.emulate_media(color_scheme=theme)
        visitor.settle(50)
        faults += [f"{theme}: {fault}" for fault in page.evaluate(FAULTS, options)]
    page.emulate_media(color_scheme="light")
    return faults


def dialogs_on(visitor):
    """Opens each in turn: those in the page, and those that the editor makes."""
    page = visitor.page
    for dialog in page.locator("dialog").all():
        dialog.evaluate("dialog => dialog.showModal()")
        yield
        dialog.evaluate("dialog => dialog.close()")
    if "/editor/" not in page.url:
        return
    page.get_by_role("treeitem").nth(1).click()
    for name in EDITS:
        page.get_by_role("button", name=name, exact=True).first.click()
        visitor.settle(300)
        yield
        page.locator("dialog[open]").get_by_role("button", name="Cancel").click()


@pytest.mark.drill
def test_no_page_has_a_serious_fault_or_writes_to_the_console(live_server, transactional_db, browser):
    made, found, dialogs = use_every_feature(InProcess()), [], 0
    with visiting(browser, live_server.url, made) as (visitor, addresses):
        page = visitor.page

        def note(*faults):
            found.extend(f"{page.url.removeprefix(live_server.url)}  {fault}" for fault in faults)

        def listen(said):
            if said.type in ("warning", "error"):
                note(f"console: {said.text} ({said.location['url']})")

        page.on("console", listen)
        page.on("pageerror", lambda error: note(f"script: {error}"))
        for address in addresses:
            visitor.open(address)
            note(*faults_on(visitor))
            for _ in dialogs_on(visitor):
                note(*faults_on(visitor))
                dialogs += 1
        page.evaluate("document.body.append(document.createElement('button'))")
        assert "button-name" in str(faults_on(visitor)), "a nameless button would go unnoticed"
    print(f"{len(addresses)} pages and {dialogs} dialogs")
    assert not found, "\n".join(found)
