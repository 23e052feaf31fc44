from playwright.sync_api import expect

from tests.conftest import WINE
from tests.privacy.conftest import tables_in


def test_an_admin_finds_a_person_downloads_their_data_and_erases_them(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    rows = [{"person": name, "concept": "red", "action": "like"} for name in ("ann & co", "bob")]
    site.call("POST", f"ontologies/{slug}/feedback/", rows)
    page.goto(f"/o/{slug}/privacy/")
    page.get_by_role("combobox", name="Person").fill("ann")
    page.get_by_role("option", name="ann & co").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download their data").click()
    assert [row["concept"] for row in tables_in(download.value.path().read_bytes())["events"]] == ["red"]
    page.get_by_role("button", name="Erase…").click()
    page.get_by_label("to confirm").fill("ann & co")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.locator("#erasures")).to_contain_text("Done")
    page.goto(f"/o/{slug}/privacy/?person=ann+%26+co")
    expect(page.get_by_role("heading", name="Nothing is held")).to_be_visible()
