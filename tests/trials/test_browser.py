from playwright.sync_api import expect

from tests.conftest import WINE


def test_a_researcher_starts_a_trial_and_sees_a_participant_in_it(site, page):
    slug = site.add_ontology("wine.csv", WINE)
    api = f"ontologies/{slug}/"
    site.call("POST", f"{api}items/", [{"item": f"alba{n}", "concept": "alba"} for n in range(5)])
    page.goto(f"/o/{slug}/lab/trials/")
    page.get_by_role("link", name="New trial").click()
    page.get_by_label("Trial name").fill("Does drawing help?")
    page.get_by_role("button", name="Drawing").click()
    expect(page.get_by_text("The groups differ in profile drawing.")).to_be_visible()
    page.get_by_label("Group name").first.fill("<b>Draws</b>")
    page.get_by_role("button", name="Start trial").click()
    expect(page.locator("#verdict")).to_contain_text("Too early")
    expect(page.locator("#groups")).to_contain_text("Closed")
    address = page.url

    site.call("POST", f"{api}feedback/", [{"person": "late", "item": "alba0", "action": "like"}])
    shown = site.call("POST", f"{api}recommendations/", {"person": "late"})["items"]
    page.goto(shown[0]["link"])
    page.goto(address)
    expect(page.locator("#comparison tr", has_text="on the page")).to_contain_text("25.0%")
    expect(page.locator("#page_accuracy .legend")).to_contain_text("<b>Draws</b>")
    page.get_by_label("Cumulative").check()
    expect(page.locator("#page_accuracy")).to_contain_text("Up to week")
    with page.expect_download() as download:
        page.locator("#page_accuracy").get_by_role("button").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="End trial").click()
    expect(page.locator("#trial .badge")).to_have_text("Ended")
    expect(page.get_by_label("Cumulative")).to_be_checked()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Find out what works")).to_be_visible()
