from playwright.sync_api import expect

from tests.coldstart.test_community import GROUP
from tests.conftest import WINE


def test_a_researcher_reads_rdf_and_bootstraps_a_newcomer(page, site):
    slug = site.add_ontology("wine.csv", WINE)
    page.goto(f"/o/{slug}/coldstart/sources/")
    page.get_by_label("Source file").set_input_files(
        {"name": "group.ttl", "mimeType": "text/turtle", "buffer": GROUP}
    )
    page.get_by_label("Meaning of ex:mentors").select_option("relation")
    page.get_by_label("Weight of ex:mentors").fill("3")
    with page.expect_navigation():
        page.get_by_role("button", name="Read with these choices").click()
    page.goto(f"/o/{slug}/coldstart/?person=student-1")
    expect(page.locator("#members tbody tr").first).to_contain_text("mentors")
    expect(page.locator("#community")).to_contain_text("Author <b>2</b>")
    expect(page.locator("#profile")).to_contain_text("Barbera d'Alba")
    page.get_by_role("button", name="Start from this profile").click()
    expect(page.locator("#started")).to_be_visible()
