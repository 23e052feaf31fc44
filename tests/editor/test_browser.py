import uuid

from playwright.sync_api import expect

from tests.conftest import WINE


def row(page, label):
    return page.get_by_role("treeitem", name=label, exact=True)


def confirm(page, action):
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def parents(site, slug, concept):
    return set(site.call("GET", f"ontologies/{slug}/concept/?concept={concept}")["parents"])


def test_a_curator_builds_drags_merges_and_undoes(page, site):
    slug = f"empty-{uuid.uuid4().hex[:8]}"
    site.finish(site.call("POST", "ontologies/", {"slug": slug}))
    page.goto(f"/o/{slug}/editor/")
    page.get_by_role("button", name="Add concepts").click()
    page.get_by_label("Labels").last.fill("Drink\n  Tea\n  Coffee\n  Espresso\n  <b>Chai</b>")
    confirm(page, "Add")
    expect(row(page, "Drink")).to_have_attribute("aria-selected", "true")
    page.get_by_role("tree").press("ArrowRight")

    row(page, "Espresso").drag_to(row(page, "Coffee"))
    expect(page.get_by_role("dialog").locator("ins")).to_have_text("Coffee")
    confirm(page, "Move")
    expect(row(page, "Espresso")).to_have_attribute("aria-level", "3")

    row(page, "<b>Chai</b>").click()
    expect(page.get_by_role("heading", name="<b>Chai</b>")).to_be_visible()
    page.get_by_role("button", name="Merge").click()
    page.get_by_role("combobox", name="Into").fill("tea")
    page.get_by_role("option", name="Tea").click()
    confirm(page, "Merge")
    expect(page.get_by_text("Also: <b>Chai</b>")).to_be_visible()

    page.get_by_role("tree").press("Control+z")
    page.get_by_role("tree").press("Control+z")
    expect(row(page, "Espresso")).to_have_attribute("aria-level", "2")
    expect(row(page, "<b>Chai</b>")).to_be_visible()
    page.get_by_role("button", name="Redo").click()
    expect(row(page, "Espresso")).to_have_attribute("aria-level", "3")

    page.get_by_role("link", name="History", exact=True).click()
    page.locator("[data-revision='2']").click()
    page.get_by_role("button", name="Restore this state").click()
    confirm(page, "Restore")
    expect(page.get_by_role("heading", name="Restored the ontology as of revision 2")).to_be_visible()
    assert parents(site, slug, "espresso") == {"drink"}


def test_a_conflict_is_shown_and_keeps_what_was_typed(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    page.goto(f"/o/{slug}/editor/?concept=stout&do=rename")
    label = page.get_by_role("dialog").get_by_label("Label")
    label.fill("Porter")
    theirs = {"op": "rename", "concept": "stout", "label": "Dry stout"}
    site.call("POST", f"ontologies/{slug}/changes/", {"base_revision": 1, "operations": [theirs]})
    expect(page.locator(".tree-label", has_text="Dry stout")).to_have_count(1)
    label.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Renamed “Stout” to “Dry stout”")
    expect(label).to_have_value("Porter")
    page.get_by_role("button", name="Go on from their version").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    confirm(page, "Rename")
    expect(row(page, "Porter")).to_be_visible()


def test_the_keyboard_finds_selects_and_moves_several(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    page.goto(f"/o/{slug}/editor/")
    expect(page.get_by_role("tree")).to_be_focused()
    page.keyboard.type("alba")
    page.keyboard.press("Enter")
    expect(row(page, "Barbera d'Alba")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Shift+ArrowDown")
    expect(page.get_by_role("heading", name="2 concepts selected")).to_be_visible()
    page.keyboard.press("Control+x")
    page.keyboard.type("nebb")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("button", name="Move", exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert parents(site, slug, "alba") == parents(site, slug, "asti") == {"nebbiolo"}
