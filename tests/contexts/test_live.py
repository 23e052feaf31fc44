"""Against a running site: its scheduler and worker, and the pages in a browser."""

import pytest
from playwright.sync_api import expect

from tests.conftest import WINE
from tests.running_site import wait_until


@pytest.fixture
def slug(site):
    return site.add_ontology("wine.csv", WINE)


def send(site, slug, concept, action, people):
    rows = [{"person": f"{concept}-{n}", "concept": concept, "action": action} for n in range(people)]
    assert site.call("POST", f"ontologies/{slug}/feedback/", rows)["accepted"] == people


def test_the_worker_recomputes_after_new_feedback(site, slug):
    [context] = site.call("GET", f"ontologies/{slug}/contexts/")
    address = f"ontologies/{slug}/contexts/{context['id']}/population/"
    for concept, people in (("alba", 2), ("stout", 3)):
        send(site, slug, concept, "like", people)
        report = wait_until(lambda: (seen := site.call("GET", address))["state"] == "current" and seen)
        assert {one["concept"]: one["people"] for one in report["results"]["common"]}[concept] == people
    assert report["results"]["people"] == 5


def test_making_a_context_in_the_browser(site, page, slug):
    send(site, slug, "alba", "<b>sniff</b>", 6)
    send(site, slug, "stout", "like", 2)
    page.goto(f"/o/{slug}/contexts/")
    page.get_by_role("button", name="New context").click()
    page.get_by_label("Name").fill("cellar")
    page.get_by_role("button", name="Create").click()
    expect(page.locator("#geometry")).to_contain_text("10 of 10")

    page.get_by_role("treeitem").get_by_text("Wine", exact=True).click()
    expect(page.locator("#geometry")).to_contain_text("7 of 10")
    expect(page.locator("#fate-outside")).to_contain_text("225%")
    expect(page.get_by_role("treeitem", name="Beer")).to_contain_class("outside")

    page.get_by_label("Add a surface concept").fill("barbera")
    page.keyboard.press("Enter")
    expect(page.get_by_text("“Barbera” lies below another surface concept")).to_be_visible()
    page.get_by_label("Take Barbera off the surface").click()
    page.get_by_label("Specificity of Wine").fill("2")

    expect(page.locator("#weights-wanted")).to_contain_text("“<b>sniff</b>” has no weight")
    page.get_by_label("<b>sniff</b>").fill("0.4")
    expect(page.locator("#fate-effective")).to_contain_text("675%")
    page.get_by_label("k", exact=True).fill("2.5")
    page.locator("#save").click()
    expect(page.locator("#save-bar")).to_be_hidden()
    saved = site.call("GET", f"ontologies/{slug}/contexts/")[1]
    assert (saved["surface"], saved["parameters"]["k"]) == ({"wine": 2}, 2.5)
    assert saved["weights"]["<b>sniff</b>"] == 0.4
    expect(page.locator("#common")).to_contain_text("Barbera d'Alba6")

    page.get_by_role("button", name="As published").click()
    expect(page.get_by_label("Combine")).to_have_value("reach")
    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_label("Combine")).to_have_value("mean")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("More").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".context-cards h2")).to_have_text(["default"])
