from playwright.sync_api import expect

from tests.conftest import WINE
from tests.recommending.conftest import ITEMS, LIKES


def test_a_researcher_compares_the_methods_and_starts_the_daily_run(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    site.call("POST", f"ontologies/{slug}/items/", ITEMS)
    site.call("POST", f"ontologies/{slug}/feedback/", LIKES)
    page.goto(f"/o/{slug}/recommendations/")
    page.get_by_label("Person").fill("ann")
    page.get_by_role("option", name="ann").click()
    expect(page.locator("#foxtrot li").first).to_contain_text("Alba no. 3")
    page.locator("#similar").get_by_role("link", name="bob").click()
    expect(page.locator("#ranked li").first).to_contain_text("Alba no. 4")
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#daily-run")).to_contain_text("Last run")
    expect(page.get_by_label("Person")).to_have_value("bob")
