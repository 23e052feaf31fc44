import pytest
from playwright.sync_api import expect

from tests.conftest import WINE

PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def phone(browser):
    faults = []
    with browser.new_context(**PHONE) as context:
        phone = context.new_page()
        phone.on("pageerror", lambda error: faults.append(str(error)))
        yield phone
    assert not faults


def tap(phone, name):
    """Waits out the moment in which a new screen ignores taps."""
    button = phone.get_by_role("button", name=name).first
    expect(button).to_be_visible()
    phone.wait_for_timeout(250)
    button.tap()


def shows(page, heading):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_from_picking_concepts_to_answering_on_a_phone_and_withdrawing(site, page, phone):
    page.goto(f"/o/{site.add_ontology('wine.csv', WINE)}/lab/questionnaires/")
    page.get_by_role("link", name="New questionnaire").click()
    page.get_by_role("treeitem").get_by_text("Wine", exact=True).click()
    page.get_by_role("button", name="Add all leaves below").click()
    page.get_by_role("button", name="Remove Nebbiolo").click()
    page.get_by_role("button", name="Move up White wine").click()
    page.get_by_label("Title").fill("<b>Drinks</b>")
    page.get_by_label("Fixed").check()
    page.get_by_role("button", name="Create and get the link").click()

    phone.goto(page.get_by_label("Link for participants").input_value())
    shows(phone, "<b>Drinks</b>")
    tap(phone, "I agree")
    shows(phone, "Barbera d'Alba")
    phone.wait_for_timeout(250)
    phone.get_by_role("button", name="5, Very much").dblclick()
    shows(phone, "White wine")
    phone.reload()
    shows(phone, "White wine")
    tap(phone, "Back")
    expect(phone.get_by_role("button", pressed=True)).to_have_text("5")
    tap(phone, "2")
    shows(phone, "White wine")
    phone.context.set_offline(True)
    tap(phone, "Don't know")
    expect(phone.get_by_role("alert")).to_contain_text("did not get through")
    phone.context.set_offline(False)
    tap(phone, "Try again")
    shows(phone, "Barbera d'Asti")
    tap(phone, "4")
    shows(phone, "Thank you")
    expect(page.locator("#finished")).to_have_text("1")
    expect(page.locator(".distributions td:nth-child(3)")).to_have_text(["2.00", "–", "4.00"])

    personal = phone.get_by_label("Your personal link").input_value()
    tap(phone, "Let someone else")
    tap(phone, "Yes, start afresh")
    shows(phone, "<b>Drinks</b>")
    phone.goto(personal)
    tap(phone, "Withdraw my answers")
    assert "#" not in phone.url
    tap(phone, "Yes, delete")
    shows(phone, "Your answers are deleted")
    expect(page.get_by_text("No answers yet")).to_be_visible()


def test_answering_by_keyboard(site, page):
    slug = site.add_ontology("wine.csv", WINE)
    settings = {"title": "Drinks", "consent": "Yes.", "concepts": ["stout", "white", "red"], "order": "fixed"}
    page.goto(site.call("POST", f"ontologies/{slug}/questionnaires/", settings)["link"])
    expect(page.get_by_role("button", name="I agree")).to_be_visible()
    for keys, heading in [
        ("Tab Enter", "Stout"),
        ("9 3", "White wine"),
        ("Backspace", "Stout"),
        ("ArrowRight ArrowRight Enter", "White wine"),
        ("?", "Red wine"),
        ("5", "Thank you"),
        ("Tab Enter", "Your answers"),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        shows(page, heading)
    expect(page.locator(".review button")).to_have_text(["Stout2", "White wineDon't know", "Red wine5"])
