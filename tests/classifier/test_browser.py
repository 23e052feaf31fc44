from playwright.sync_api import expect

from tests.conftest import WINE


def test_a_curator_trains_and_corrects_by_keyboard(site, page, item_rows):
    slug = site.add_ontology("wine.csv", WINE)
    api = f"ontologies/{slug}/"
    site.call("POST", f"{api}items/", [*item_rows, {"item": "markup", "title": "<b>Barolo</b> tar"}])
    site.call("POST", f"{api}feedback/", [{"person": "annika", "item": "white0", "action": "like"}])
    site.call("POST", f"{api}classifier/proposals/", {"person": "annika", "item": "white0", "concept": "red"})
    site.call("PATCH", f"{api}classifier/", {"automatic": False})
    page.goto(f"/o/{slug}/classifier/")
    page.get_by_role("button", name="Train now").click()
    rows = page.locator("#items > li")
    expect(rows.first).to_contain_text("Qqq")
    expect(rows.filter(has_text="<b>Barolo</b>")).to_contain_text("Nebbiolo")

    page.keyboard.type("j/beer")
    page.keyboard.press("Enter")
    expect(rows.first.locator(".badge.success")).to_have_text("Beer")
    page.keyboard.type("1")
    expect(rows.nth(1).locator(".badge.success")).to_be_visible()
    page.keyboard.type("ku")
    expect(rows.nth(1).locator(".badge.success")).to_have_count(0)

    page.get_by_role("radio", name="Proposed").click()
    expect(rows).to_contain_text(["1 person says Red wine, in place of White wine"])
    page.keyboard.type("ja")
    expect(rows.locator(".badge.success")).to_have_text("Red wine")
    expect(page.locator("#attention")).to_contain_text("mostly to Red wine")
    corrected = site.call("GET", f"{api}classifier/corrections/")["items"]
    assert {row["item"]: row["said"]["concept"] for row in corrected} == {"u-odd": "beer", "white0": "red"}
