from playwright.sync_api import expect

from tests.conftest import WINE
from tests.library.samples import pdf


def test_dropping_documents_then_finding_one(page, site):
    page.goto(f"/o/{site.add_ontology('wine.csv', WINE)}/library/")
    page.get_by_role("button", name="Choose files").click()
    page.locator("#documents-topic").fill("stou")
    page.get_by_role("option", name="Stout").click()
    files = {"cellar.pdf": pdf(), "malt.txt": b"Malt\nRoasted barley", "empty.txt": b""}
    uploads = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    page.get_by_label("Documents", exact=True).set_input_files(uploads)
    expect(page.locator("#report")).to_contain_text("The file is empty.")
    expect(page.locator(".hits li")).to_have_count(2)

    page.get_by_label("Search the library").fill("cask")
    expect(page.locator(".hits mark")).to_have_text("Casks")
    page.locator(".facets").get_by_role("link", name="Beer").click()
    expect(page.locator("#results")).to_contain_text("1 item in Beer")
    page.reload()
    page.get_by_role("link", name="Notes on cellar work").click()
    page.get_by_label("Set the topic").fill("nebb")
    page.get_by_role("option", name="Nebbiolo").click()
    expect(page.locator("#topics")).to_contain_text("Corrected")
