from playwright.sync_api import expect

from tests.conftest import WINE
from tests.participants.conftest import ITEMS, OLD_LOG

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def swipe(page, start, end, height):
    """A finger's stroke between shares of the graph's width, at a share of its height."""
    box, touch = page.locator("#graph").bounding_box(), page.context.new_cdp_session(page)
    for kind, share in ("touchStart", start), ("touchMove", (start + end) / 2), ("touchMove", end):
        point = {"x": box["x"] + share * box["width"], "y": box["y"] + height * box["height"]}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_participant_opens_their_link_draws_an_interest_and_gets_other_items(site, browser, page):
    slug = site.add_ontology("wine.csv", WINE)
    site.call("POST", f"ontologies/{slug}/items/", ITEMS)
    site.call("POST", f"ontologies/{slug}/feedback/", OLD_LOG)
    page.goto(f"/o/{slug}/participants/")
    page.get_by_role("combobox", name="Person").fill("ann")
    page.get_by_role("option", name="Invite ann", exact=True).click()
    expect(page.get_by_role("heading", name="The link for ann")).to_be_visible()
    link = page.locator("#link").input_value()

    with browser.new_context(**PHONE) as context:
        phone, faults = context.new_page(), []
        phone.on("pageerror", lambda error: faults.append(str(error)))
        phone.goto(link)
        first = phone.locator(".item").first
        expect(first).to_contain_text("About Barbera d'Alba, one of your top topics.")
        assert link.split("/")[-2] not in phone.url

        phone.get_by_role("link", name="Interests").tap()
        phone.get_by_role("button", name="Another topic").tap()
        for name in "Beer", "Stout":
            phone.get_by_role("dialog").get_by_role("button", name=name, exact=True).tap()
        expect(phone.locator("#hint")).to_contain_text("more Stout")
        swipe(phone, 0.8, 0.97, 0.1)  # wholly after today
        expect(first).to_contain_text("You drew your interest in Stout.")
        expect(phone.locator("#bars")).to_contain_text("Counts now")
        assert phone.evaluate("document.documentElement.scrollWidth") == 390

        phone.get_by_role("button", name="Remove the bar for Stout").tap()
        expect(first).to_contain_text("Alba no.")
        assert not faults
